"""What the folding tests share."""

import json
from bisect import bisect
from contextlib import contextmanager

from hermes_attune.formats import requests
from hermes_attune.hermes.probe.stand_in import chat_completion
from hermes_attune.routing.fold.folding import NOTICE
from hermes_attune.routing.fold.toolbox import Toolbox

FOLD = {"mode": "narrow", "fallback": "fold"}
TODO = [("todo", {})]
SEARCH = [("session_search", {"query": "kombucha"})]


def names(request):
    return [requests.read_entry(entry).name for entry in requests.entries_of(request)]


def folded(request):
    tools = map(requests.read_entry, requests.entries_of(request))
    return {tool.name for tool in tools if tool.description.endswith(NOTICE)}


def distinct_lists(sent):
    return {json.dumps(requests.entries_of(request)) for request in sent}


def results(request):
    """The text of each tool result, in any API shape."""
    found = []
    for message in requests.messages_of(request):
        if message.get("role") == "tool":
            found.append(message["content"])
        elif message.get("type") == "function_call_output":
            found.append(message["output"])
        elif isinstance(message.get("content"), list):
            found += [part["content"] for part in message["content"] if "tool_use_id" in part]
    return [each if isinstance(each, str) else each[0]["text"] for each in found]


def entry(name, chars=2_000):
    """A tool with a description of about that length."""
    description = f"Does the work of {name}. " + "More detail follows here. " * (chars // 26)
    schema = {"type": "object", "properties": {"x": {"type": "string", "description": "An x."}}}
    function = {"name": name, "description": description, "parameters": schema}
    return {"type": "function", "function": function}


def toolbox_of(**sizes):
    return Toolbox.of([entry(name, chars) for name, chars in sizes.items()])


@contextmanager
def plugin_tools(hermes, *tool_names):
    """Have tools in the agent's process as another plugin would. Gives the toolsets to enable."""
    schemas = [entry(name)["function"] for name in tool_names]
    hermes.execute(
        "from tools.registry import registry\n"
        f"for schema in {schemas!r}:\n"
        "    registry.register(schema['name'], 'extra', schema, lambda args, **_: '\"it ran\"')"
    )
    try:
        yield ["extra", "clarify", "todo", "terminal"]
    finally:
        hermes.execute(
            "from tools.registry import registry\n"
            f"for name in {tool_names!r}: registry.deregister(name)"
        )


@contextmanager
def middleware(hermes, kind, function, position=99):
    """Have another plugin's middleware, given as a lambda, in the agent's process."""
    chain = (
        f"from hermes_cli.plugins import get_plugin_manager as m; c = m()._middleware; k = {kind!r}"
    )
    hermes.execute(
        f"import model_tools; {chain}; c.setdefault(k, []).insert({position}, {function})"
    )
    try:
        yield
    finally:
        hermes.execute(f"{chain}; c[k] = [f for f in c[k] if f.__name__ != '<lambda>']")


def shared_prefix(first, second):
    return bisect(range(1, len(first) + 1), False, key=lambda end: first[:end] != second[:end])


@contextmanager
def metered(hermes, *, caching=True):
    """Make the model bill like a provider with a prefix cache. Gives the list of its bills."""
    bills, prompts = [], [""]

    def render(body, answer):
        prompt = requests.compact([body.get("tools"), body["messages"]])
        shared = max(shared_prefix(prompt, each) for each in prompts)
        prompts.append(prompt)
        # Not four characters a token, which is what the ledger assumes until it knows better.
        tokens, cached = int(len(prompt) / 3.3), int(shared / 3.3) if caching else 0
        bills.append(tokens - cached + 0.1 * cached + 5 * 20)
        events = chat_completion(body, answer)
        (events[-1] if isinstance(events, list) else events)["usage"] = {
            "prompt_tokens": tokens,
            "completion_tokens": 20,
            "total_tokens": tokens + 20,
            "prompt_tokens_details": {"cached_tokens": cached},
        }
        return events

    hermes.model.renderers["completions"] = render
    try:
        yield bills
    finally:
        hermes.model.renderers["completions"] = chat_completion
