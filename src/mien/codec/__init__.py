"""Values to bytes and back, exactly. Knows nothing of machines or entities.

A value becomes a tree of JSON's types (`encoder`, `decoder`), going by its real class
(`layout`), never by an annotation. msgspec only writes and parses the bytes.
"""

from mien.codec.columns import columns_of, no_collection, plain_rows
from mien.codec.comparison import ABSENT, first_difference, parts_of
from mien.codec.copying import PackedColumns, reorder_sets
from mien.codec.decoder import Decoder, Names
from mien.codec.encoder import Encoder
from mien.codec.layout import layout_of, register_codec
from mien.codec.natives import CODECS, NATIVES
from mien.codec.packing import Packer, copy_of
from mien.codec.refusal import Refusal

__all__ = [
    "ABSENT",
    "CODECS",
    "NATIVES",
    "Decoder",
    "Encoder",
    "Names",
    "PackedColumns",
    "Packer",
    "Refusal",
    "columns_of",
    "copy_of",
    "first_difference",
    "layout_of",
    "no_collection",
    "parts_of",
    "plain_rows",
    "register_codec",
    "reorder_sets",
]
