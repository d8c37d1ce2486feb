"""The three providers' replies, in the shapes that their APIs document."""

import json


def reply(request, answer, finished=True):
    text = answer if isinstance(answer, str) else json.dumps(answer)
    if "/messages" in request.path:
        return 200, {
            "id": "msg_1",
            "type": "message",
            "role": "assistant",
            "model": "any",
            "content": [{"type": "text", "text": text}],
            "stop_reason": "end_turn" if finished else "max_tokens",
            "usage": {"input_tokens": 1, "output_tokens": 1},
        }
    if ":generateContent" in request.path:
        content = {"role": "model", "parts": [{"text": text}]}
        return 200, {
            "candidates": [{"content": content, "finishReason": "STOP" if finished else "MAX_TOKENS"}]
        }
    message = {"role": "assistant", "content": text}
    choice = {"index": 0, "message": message, "finish_reason": "stop" if finished else "length"}
    return 200, {"id": "c", "object": "chat.completion", "created": 1, "model": "any", "choices": [choice]}


def model_table(url, more=""):
    return f'[model]\nprovider = "openai"\nname = "small"\nbase_url = "{url}/v1"\n{more}\n'
