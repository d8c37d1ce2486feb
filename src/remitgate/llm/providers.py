"""The adapters, from pydantic-ai. This module is imported only when a model is really called."""

import os

from pydantic_ai.models import Model

from remitgate.kernel.errors import InputError
from remitgate.llm.settings import ModelSettings

_USUAL_KEYS = {"anthropic": "ANTHROPIC_API_KEY", "gemini": "GEMINI_API_KEY", "openai": "OPENAI_API_KEY"}


def adapter(settings: ModelSettings) -> Model:
    name, base_url = settings.name, settings.base_url
    match settings.provider:
        case "anthropic":
            from pydantic_ai.models.anthropic import AnthropicModel
            from pydantic_ai.providers.anthropic import AnthropicProvider

            return AnthropicModel(name, provider=AnthropicProvider(api_key=_key(settings), base_url=base_url))
        case "gemini":
            from pydantic_ai.models.google import GoogleModel
            from pydantic_ai.providers.google import GoogleProvider

            return GoogleModel(name, provider=GoogleProvider(api_key=_key(settings), base_url=base_url))
        case "vertex":
            from pydantic_ai.models.google import GoogleModel
            from pydantic_ai.providers.google_cloud import GoogleCloudProvider

            key = _key(settings) if settings.key_env else None
            cloud = GoogleCloudProvider(
                api_key=key, project=settings.project, location=settings.location, base_url=base_url
            )
            return GoogleModel(name, provider=cloud)
        case "openai":
            from pydantic_ai.models.openai import OpenAIChatModel
            from pydantic_ai.providers.openai import OpenAIProvider

            return OpenAIChatModel(name, provider=OpenAIProvider(api_key=_key(settings), base_url=base_url))


def _key(settings: ModelSettings) -> str:
    """A server of one's own gets no provider's key unless the settings name it."""
    if settings.key_env is None and settings.base_url is not None:
        return "none"
    variable = settings.key_env or _USUAL_KEYS[settings.provider]
    if not (key := os.environ.get(variable)):
        raise InputError(f"The model's key is missing: set {variable}.")
    return key
