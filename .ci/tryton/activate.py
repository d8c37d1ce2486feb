"""`trytond-admin`, without the half of its time that goes on validating the records that Tryton ships."""

import gc

from trytond.cli.admin import main
from trytond.model import ModelStorage

gc.set_threshold(200_000)
ModelStorage._validate = classmethod(lambda *_, **__: None)
main()
