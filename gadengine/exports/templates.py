"""The templates beside this file. They escape all that they are given."""

import re
from functools import cache
from typing import Any

import jinja2

from gadengine.wording import SIGNATURE

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


@cache
def _environment() -> jinja2.Environment:
    loader = jinja2.PackageLoader("gadengine.exports", "")
    return jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True)


def render(template: str, **values: Any) -> str:
    return _environment().get_template(template).render(values)


def svg_file(svg: str) -> bytes:
    """What can stand in a page, as a file by itself."""
    opening = f'<!-- {SIGNATURE} -->\n<svg xmlns="http://www.w3.org/2000/svg"'
    return for_xml(svg.replace("<svg", opening, 1)).encode()


def for_xml(value: Any) -> Any:
    return (
        _NOT_XML.sub(lambda found: repr(found[0])[1:-1], value) if isinstance(value, str) else value
    )
