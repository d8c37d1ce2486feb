"""The company's model, if its settings name one."""

from remitgate.desk.settings import load_settings
from remitgate.journal.home import Home
from remitgate.llm.model import Model


def model_of(home: Home) -> Model | None:
    if (settings := load_settings(home).model) is None:
        return None
    model = Model(settings, home.folder / "model-cache")
    model.prepare()
    return model
