"""Read XML as leniently as ROS and Pinocchio do, but never a file with a part of it lost."""

from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element

from lxml import etree

from hrl_abstraction.errors import InputError
from hrl_abstraction.files import read_bounded
from hrl_abstraction.world.importer.elements import MAX_XML_BYTES

_HARMLESS = (  # the faults that libxml2 reads past without losing an element
    "NS_ERR_",
    "WAR_",
    "ERR_RESERVED_XML_NAME",  # something comes before the declaration
    "ERR_UNKNOWN_VERSION",
    "ERR_UNSUPPORTED_ENCODING",
    "ERR_INVALID_ENCODING",
    "ERR_HYPHEN_IN_COMMENT",
    "ERR_LT_IN_ATTRIBUTE",
)
_BARE_AMPERSAND = ("EntityRef", "xmlParseEntityRef", "Entity '")


def read_xml(path: Path) -> Any:
    """The root, as lxml has it."""
    try:
        content = read_bounded(path, MAX_XML_BYTES)
    except ValueError as error:
        raise InputError(str(error)) from None
    return parse_xml(content)


def parse_xml(content: bytes) -> Any:
    """The root, as lxml has it."""
    parser: Any = etree.XMLParser(recover=True)
    try:
        root = etree.fromstring(content, parser)
    except etree.XMLSyntaxError as error:
        raise InputError(f"{error.msg}; correct the XML") from None
    for fault in parser.error_log:
        if not (fault.type_name.startswith(_HARMLESS) or fault.message.startswith(_BARE_AMPERSAND)):
            raise InputError(f"line {fault.line}: {fault.message.strip()}; correct the XML")
    if root is None:
        raise InputError("holds no element; is it the right file?")
    for comment in root.iter(etree.Comment):
        if "-->" in (comment.text or ""):  # libxml2 has run on to the end of the next one
            start = comment.text.partition("-->")[0].strip(" -\n")
            raise InputError(f"the comment '{start:.40}' ends in '--->'; end it with ' -->'")
    return root


def plain_elements(node: Any) -> Element:
    """Elements and attributes alone. A default namespace is dropped, and a prefix is kept."""
    name = node.tag.rpartition("}")[2]
    element = Element(f"{node.prefix}:{name}" if node.prefix else name, dict(node.attrib))
    element.extend([plain_elements(child) for child in node.iterchildren("*")])
    return element
