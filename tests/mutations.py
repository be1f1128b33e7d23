"""Seeded damage to files, to JSON and to arrays."""

import re

import numpy as np

ODD_TOKENS = (
    b"0 1 -1 2 99 4294967296 99999999999999999999 1e400 -1e400 1e38 -1e38 1e-400 nan inf -inf . - "
    b"<s> </s> <unk> ||| \" ' ( ) , ; = \\ [ ] { } & < > \0 \xff \xef\xbb\xbf \xc2\xb2 \xd9\xa3"
).split()
ODD_TOKENS += [b"", b" ", b"\t", b"\n", b"\r", b"a" * 5000, b"(" * 3000]
ODD_VALUES = None, True, 0, -1, 1e300, float("nan"), 10**400, "", "x", [], {}, [[]], {"x": None}


def damaged_bytes(data, random):
    for _ in range(random.choice([1, 1, 1, 2, 5])):
        split = random.choice([rb"[\w.+-]+|\W", rb"[\w.+-]+|\W", rb"[^\n]*\n|.+", rb"."])
        parts = re.findall(split, data, re.DOTALL) or [b""]
        here, there = random.randrange(len(parts)), random.randrange(len(parts))
        odd, noise = random.choice(ODD_TOKENS), random.randbytes(1)
        change = random.choice([odd, odd, odd + parts[here], noise, b"", parts[there], None])
        if change is None:
            del parts[here:]
        else:
            parts[here] = change * random.choice([1] * 9 + [50])
        data = b"".join(parts)
    return data


def damaged_binary(data, random):
    """A number is overwritten, mostly among the sizes near the start; or the file is cut."""
    after_text = data.find(b"endhdr\n") + 7
    at = random.choice(
        [after_text + 4 * random.randrange(8), random.randrange(1400), random.randrange(len(data))]
    )
    number = random.choice([0, 1, 2, 300, 70_000, 2**31 - 1, -1, -(2**31), 0x7FC00000])
    odd = number.to_bytes(4, "little", signed=True)
    return data[:at] if random.random() < 0.1 else data[:at] + odd + data[at + 4 :]


def damaged_json(value, random):
    """One value, at any depth, is replaced or removed."""
    if not (value and isinstance(value, dict | list)) or random.random() < 0.15:
        return random.choice(ODD_VALUES)
    value = value.copy()
    key = random.choice(list(value) if isinstance(value, dict) else range(len(value)))
    value[key] = damaged_json(value[key], random)
    if random.random() < 0.15:
        del value[key]
    return value


def damaged_array(array, random):
    if array.size and random.random() < 0.8:
        array = array.copy()
        cells = (array[random.choice(array.dtype.names)] if array.dtype.names else array).flat
        odd = [0, 1, 2, -1, len(array), 2**31 - 1, cells[random.randrange(array.size)]]
        odd += [np.nan, np.inf, -np.inf, 1e30] * (cells.base.dtype.kind == "f")
        for _ in range(random.choice([1, 1, 10])):
            cells[random.randrange(array.size)] = np.array(random.choice(odd)).astype(
                cells.base.dtype
            )
        return array
    other_types = [np.zeros(array.shape, kind) for kind in ("f8", "i8", "u1")]
    return random.choice([array[:0], array[1:], array[:-1], array[None], array[::-1], *other_types])
