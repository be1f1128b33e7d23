"""OpenAI's Whisper, run by CTranslate2: the way in for any language."""
