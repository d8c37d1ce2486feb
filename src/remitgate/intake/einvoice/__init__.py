"""Structured invoices: UBL and CII in all their profiles, and ZUGFeRD 1."""

import re

from lxml import etree

from remitgate.intake.einvoice.layouts import CII, UBL, Layout
from remitgate.intake.einvoice.reader import read_invoice
from remitgate.intake.reading import DocumentKind, Reading
from remitgate.kernel.errors import InputError

_LAYOUTS: dict[str, Layout] = {
    "Invoice": UBL,
    "CreditNote": UBL,
    "SelfBilledInvoice": UBL,
    "SelfBilledCreditNote": UBL,
    "CrossIndustryInvoice": CII,
    "CrossIndustryDocument": CII,
}
_OTHER_DOCUMENTS: dict[str, DocumentKind] = {
    "DespatchAdvice": "delivery_note",
    "OrderResponse": "order_confirmation",
    "Quotation": "quote",
    "Reminder": "reminder",
    "RemittanceAdvice": "remittance_advice",
    "Statement": "statement",
}
_ROOT_TAG = re.compile(rf"<(?:[\w.-]+:)?(?:{'|'.join(_LAYOUTS)})[\s>]".encode())


def is_einvoice(data: bytes) -> bool:
    return _ROOT_TAG.search(data[: 64 * 1024].replace(b"\0", b"")) is not None


def read_einvoice(data: bytes) -> Reading:
    root = _parse(data)
    if root.tag == "StandardBusinessDocument":
        root = next((child for child in root if child.tag in _LAYOUTS.keys() | _OTHER_DOCUMENTS.keys()), root)
    name = str(root.tag)
    if name in _OTHER_DOCUMENTS:
        return Reading(_OTHER_DOCUMENTS[name])
    if name in _LAYOUTS and (reading := read_invoice(root, _LAYOUTS[name])):
        return reading
    raise InputError(f"This XML is not a UBL or CII invoice: it starts with <{name[:60]}>.")


def _parse(data: bytes) -> etree._Element:
    """Namespaces are dropped: they differ between versions whose elements mean the same."""
    # Embedded attachments outgrow libxml2's default limit on one text; the worker's memory limit stays.
    parser = etree.XMLParser(resolve_entities=False, no_network=True, remove_pis=True, huge_tree=True)
    try:
        root = etree.fromstring(data.lstrip(b" \t\r\n"), parser)
    except etree.XMLSyntaxError as error:
        raise InputError(f"The XML is malformed: {error.msg[:200]}.") from error
    if root.getroottree().docinfo.doctype:
        raise InputError("The XML declares a DOCTYPE, which no e-invoice does; entities are not loaded.")
    for element in root.iter(etree.Element):
        element.tag = str(element.tag).rpartition("}")[2]
    return root
