"""Values to bytes and back, exactly. Knows nothing of machines or entities.

A value becomes a tree of JSON's types (`encoder`, `decoder`), or a copy (`copying`). Both go by
its real class (`layout`), never by an annotation. msgspec only writes and parses the bytes.
"""

from mien.codec.assets import ASSET_TYPES, asset, find_asset, is_asset
from mien.codec.checksum import Checksum
from mien.codec.columns import columns_of, no_collection, plain_rows
from mien.codec.comparison import ABSENT, first_difference, parts_of
from mien.codec.copying import Copier
from mien.codec.decoder import Decoder, Names, as_removed, removed_name
from mien.codec.encoder import Encoder
from mien.codec.fields import is_frozen
from mien.codec.fitting import FieldValues
from mien.codec.graph import reachable, referents
from mien.codec.layout import check_defaults, find_layout, layout_of, register_codec
from mien.codec.libraries import LIBRARY_ALIASES, LIBRARY_NAMES, learn_libraries
from mien.codec.natives import CODECS, NATIVES, SCALARS, TWISTER, Codec
from mien.codec.packed_columns import PackedColumns
from mien.codec.packing import ANY_PACKER, Packer, copy_of
from mien.codec.refusal import Refusal, explaining
from mien.codec.sets import Sets, reorder_sets, unrepeatable_sets
