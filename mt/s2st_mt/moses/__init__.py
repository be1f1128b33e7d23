"""Moses systems in and out: phrase table, reordering table, ARPA model and `moses.ini`."""
