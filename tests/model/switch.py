"""The rules that mien does not keep yet are tried only if `ALL_RULES` is on."""

ALL_RULES = False
