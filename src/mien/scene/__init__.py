""""""

from mien.scene.input import Input as Input
