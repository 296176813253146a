"""Dropping a reply's reasoning, in each notation that model families use for it."""

import re

_TAG = r"(?:(?:seed:)?think|thinking|reasoning|thought|scratchpad)"
# gpt-oss writes in channels. A server that hides special tokens leaves their names glued to the
# text, as in "analysisTwo routes.assistantfinal2".
_OPENS = (
    rf"(?i:<{_TAG}>|\[think\])|◁think▷|<\|(?:begin_of_thought|START_THINKING)\|>|<\|channel>thought"
    r"|<\|channel\|> ?(?:analysis|commentary)|\Aanalysis(?=[^\s_:;,.-])"
    r"|assistant(?:analysis|commentary)"
)
_CLOSES = (
    rf"(?i:</{_TAG}>|\[/think\])|◁/think▷|<\|(?:end_of_thought|END_THINKING)\|>|<channel\|>"
    r"|<\|channel\|> ?final.{0,40}?<\|message\|>|assistantfinal|\Afinal(?=[A-Z\d«<*])"
)
# The lookahead lets the search skip quickly over ordinary text.
_BOUNDARY = re.compile(rf"(?=[<\[◁af])(?:{_OPENS}|({_CLOSES}))")


def after_thinking(reply: str) -> str:
    """The reply without its reasoning blocks, closed or not."""
    first, *rest = _BOUNDARY.split(reply.lstrip())
    kept, inside = [first] if rest else [reply], False
    for closes, text in zip(rest[::2], rest[1::2], strict=True):
        if closes:
            # With no opening tag, the chat template wrote it, and all so far was reasoning.
            if not inside:
                kept.clear()
            kept.append(text)
        inside = not closes
    return "\n".join(kept)


def is_still_thinking(reply: str) -> bool:
    """Whether the reply ends inside a reasoning block."""
    return _BOUNDARY.findall(reply.lstrip())[-1:] == [""]
