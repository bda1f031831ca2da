from machine_needs import import_arcade

import_arcade()
