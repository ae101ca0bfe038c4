"""The stand-in's replies in the Anthropic Messages and OpenAI Responses shapes, streamed."""

import json
import uuid


def anthropic(body, answer):
    usage = {"input_tokens": 40, "output_tokens": 4, "cache_read_input_tokens": 60}
    message = {"id": "m", "type": "message", "role": "assistant", "model": body["model"]}
    events = [{"type": "message_start", "message": {**message, "content": [], "usage": usage}}]
    if isinstance(answer, str):
        blocks = [({"type": "text", "text": ""}, {"type": "text_delta", "text": answer})]
    else:
        blocks = [
            (
                {"type": "tool_use", "id": f"toolu_{uuid.uuid4().hex}", "name": name, "input": {}},
                {"type": "input_json_delta", "partial_json": json.dumps(arguments)},
            )
            for name, arguments in answer
        ]
    for index, (block, delta) in enumerate(blocks):
        events += [
            {"type": "content_block_start", "index": index, "content_block": block},
            {"type": "content_block_delta", "index": index, "delta": delta},
            {"type": "content_block_stop", "index": index},
        ]
    stop = {"stop_reason": "end_turn" if isinstance(answer, str) else "tool_use"}
    return [
        *events,
        {"type": "message_delta", "delta": stop, "usage": usage},
        {"type": "message_stop"},
    ]


def responses(body, answer):
    if isinstance(answer, str):
        content = [{"type": "output_text", "text": answer, "annotations": []}]
        items = [{"type": "message", "id": "m", "role": "assistant", "content": content}]
    else:
        items = [
            {
                "type": "function_call",
                "id": f"fc_{uuid.uuid4().hex}",
                "call_id": f"call_{uuid.uuid4().hex}",
                "name": name,
                "arguments": json.dumps(arguments),
            }
            for name, arguments in answer
        ]
    items = [{**item, "status": "completed"} for item in items]
    usage = {"input_tokens": 100, "output_tokens": 4, "input_tokens_details": {"cached_tokens": 60}}
    response = {"id": "r", "model": body["model"], "status": "completed", "output": items}
    return [
        *(
            {"type": "response.output_item.done", "output_index": index, "item": item}
            for index, item in enumerate(items)
        ),
        {"type": "response.completed", "response": {**response, "usage": usage}},
    ]
