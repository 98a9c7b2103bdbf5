"""A model's reply in each wire format: a dict to send as JSON, or a str to send as an event stream."""

import json
from dataclasses import dataclass


@dataclass
class Call:
    name: str
    arguments: dict | str
    """A str is the input of a free-form tool, such as a patch."""
    namespace: str | None = None


@dataclass
class Answer:
    number: int
    text: str | None
    calls: list[Call]
    tokens: int

    def numbered_calls(self):
        return [(f"call_{self.number}_{index}", call) for index, call in enumerate(self.calls)]


def encode(answer, path, request):
    if "/chat/completions" in path:
        return _chat(answer, request)
    if "/responses" in path:
        return _responses(answer)
    if "/messages" in path:
        return _messages(answer, request)
    return _generate_content(answer, path)


def _stream(events):
    return "".join(
        (f"event: {event['type']}\n" if "type" in event else "") + f"data: {json.dumps(event)}\n\n"
        for event in events
    )


def _chat_call(call):
    if isinstance(call.arguments, str):
        return {"type": "custom", "custom": {"name": call.name, "input": call.arguments}}
    return {"type": "function", "function": {"name": call.name, "arguments": json.dumps(call.arguments)}}


def _chat(answer, request):
    message = {"role": "assistant", "content": answer.text}
    if answer.calls:
        message["tool_calls"] = [
            {"index": index, "id": call_id, **_chat_call(call)}
            for index, (call_id, call) in enumerate(answer.numbered_calls())
        ]
    choice = {"index": 0, "finish_reason": "tool_calls" if answer.calls else "stop"}
    usage = {"prompt_tokens": answer.tokens, "completion_tokens": 1, "total_tokens": answer.tokens + 1}
    head = {"id": f"chat_{answer.number}", "created": 0, "model": request.get("model"), "usage": usage}
    if not request.get("stream"):
        return {**head, "object": "chat.completion", "choices": [{**choice, "message": message}]}
    chunk = {**head, "object": "chat.completion.chunk", "choices": [{**choice, "delta": message}]}
    return _stream([chunk]) + "data: [DONE]\n\n"


def _responses_call(call_id, call):
    item = {"name": call.name, "call_id": call_id}
    if call.namespace:
        item["namespace"] = call.namespace
    if isinstance(call.arguments, str):
        return {**item, "type": "custom_tool_call", "input": call.arguments}
    return {**item, "type": "function_call", "arguments": json.dumps(call.arguments)}


def _responses(answer):
    items = [_responses_call(*numbered) for numbered in answer.numbered_calls()]
    if answer.text:
        content = [{"type": "output_text", "text": answer.text}]
        message = {"type": "message", "role": "assistant", "id": f"msg_{answer.number}", "content": content}
        items.insert(0, message)
    response = {"id": f"resp_{answer.number}"}
    usage = {"input_tokens": answer.tokens, "output_tokens": 1, "total_tokens": answer.tokens + 1}
    return _stream(
        [
            {"type": "response.created", "response": response},
            *({"type": "response.output_item.done", "item": item} for item in items),
            {"type": "response.completed", "response": {**response, "usage": usage}},
        ]
    )


def _block_events(index, block):
    if block["type"] == "text":
        empty, delta = {**block, "text": ""}, {"type": "text_delta", "text": block["text"]}
    else:
        empty = {**block, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
    yield {"type": "content_block_start", "index": index, "content_block": empty}
    yield {"type": "content_block_delta", "index": index, "delta": delta}
    yield {"type": "content_block_stop", "index": index}


def _messages(answer, request):
    blocks = [{"type": "text", "text": answer.text}] if answer.text else []
    blocks += [
        {"type": "tool_use", "id": call_id, "name": call.name, "input": call.arguments}
        for call_id, call in answer.numbered_calls()
    ]
    stop = "tool_use" if answer.calls else "end_turn"
    head = {
        "id": f"msg_{answer.number}",
        "type": "message",
        "role": "assistant",
        "model": request.get("model"),
        "usage": {"input_tokens": answer.tokens, "output_tokens": 1},
    }
    if not request.get("stream"):
        return {**head, "content": blocks, "stop_reason": stop}
    return _stream(
        [
            {"type": "message_start", "message": {**head, "content": [], "stop_reason": None}},
            *(event for numbered in enumerate(blocks) for event in _block_events(*numbered)),
            {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": {"output_tokens": 1}},
            {"type": "message_stop"},
        ]
    )


def _generate_content(answer, path):
    parts = [{"text": answer.text}] if answer.text else []
    parts += [{"functionCall": {"name": call.name, "args": call.arguments}} for call in answer.calls]
    reply = {
        "candidates": [{"content": {"role": "model", "parts": parts}, "finishReason": "STOP"}],
        "usageMetadata": {
            "promptTokenCount": answer.tokens,
            "candidatesTokenCount": 1,
            "totalTokenCount": answer.tokens + 1,
        },
    }
    return _stream([reply]) if ":streamGenerateContent" in path else reply
