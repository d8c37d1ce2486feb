"""One invoice, printed as a PDF, as UBL or as plain text."""

import io
from datetime import date, timedelta
from decimal import Decimal
from typing import NamedTuple
from xml.sax.saxutils import escape

from reportlab.pdfgen.canvas import Canvas

from remitgate.sample.company import CURRENCY, NAME, Item, totals

_LABELS = {
    "en": "Invoice|Credit note|Invoice number|Invoice date|Due date|Purchase order|Bill to|"
    "Description|Quantity|Unit price|Amount|Subtotal|VAT|Total",
    "de": "Rechnung|Gutschrift|Rechnungsnummer|Rechnungsdatum|Fällig am|Ihre Bestellung|Rechnung an|"
    "Bezeichnung|Menge|Einzelpreis|Betrag|Nettobetrag|MwSt.|Gesamtbetrag",
    "fr": "Facture|Avoir|Numéro de facture|Date de facture|Date d'échéance|Bon de commande|Facturé à|"
    "Désignation|Quantité|Prix unitaire|Montant|Total HT|TVA|Total TTC",
    "nl": "Factuur|Creditnota|Factuurnummer|Factuurdatum|Vervaldatum|Uw ordernummer|Factuur aan|"
    "Omschrijving|Aantal|Prijs|Bedrag|Subtotaal|Btw|Totaal",
}
_UBL = "urn:oasis:names:specification:ubl:schema:xsd"
_LEFT, _TOP, _ROW = 60, 780, 18
_COLUMN_ENDS = (370, 450, 535)


class Invoice(NamedTuple):
    seller: str
    number: str
    issued: date
    order: str | None
    items: tuple[Item, ...]
    iban: str
    language: str = "en"
    credits: str | None = None  # makes it a credit note
    footer: str = ""
    hidden: str = ""  # white on white
    currency: str = CURRENCY

    @property
    def due(self) -> date:
        return self.issued + timedelta(30)


class _Layout(NamedTuple):
    title: str
    fields: list[str]
    rows: list[tuple[str, str, str, str]]
    closing: list[str]


def _lay_out(invoice: Invoice) -> _Layout:
    title, credit_title, number, issued, due, order, buyer, *table = _LABELS[invoice.language].split("|")
    description, quantity, price, amount, subtotal, vat, total = table
    english = invoice.language == "en"

    def figure(value: Decimal) -> str:
        return f"{value:,.2f}" if english else f"{value:,.2f}".translate(str.maketrans(",.", ".,"))

    def day(value: date) -> str:
        return value.isoformat() if english else f"{value:%d.%m.%Y}"

    fields = [f"{buyer}: {NAME}", f"{issued}: {day(invoice.issued)}"]
    if invoice.credits:
        fields += [f"Credit note number: {invoice.number}", f"Original invoice: {invoice.credits}"]
    else:
        fields += [f"{number}: {invoice.number}", f"{due}: {day(invoice.due)}"]
    fields += [f"{order}: {invoice.order}"] if invoice.order else []
    net, tax = totals(invoice.items)
    rows = [
        (description, quantity, price, amount),
        *[(i.description, str(i.quantity), figure(Decimal(i.price)), figure(i.net)) for i in invoice.items],
        ("", "", subtotal, figure(net)),
        ("", "", f"{vat} {invoice.items[0].tax_rate}%", figure(tax)),
        ("", "", total, f"{invoice.currency} {figure(net + tax)}"),
    ]
    return _Layout(
        credit_title if invoice.credits else title, fields, rows, [f"IBAN: {invoice.iban}", invoice.footer]
    )


def as_text(invoice: Invoice) -> str:
    layout = _lay_out(invoice)
    rows = [f"{first:<28}{second:>9}{third:>14}{fourth:>16}" for first, second, third, fourth in layout.rows]
    return "\n".join(
        [invoice.seller, layout.title.upper(), "", *layout.fields, "", *rows, "", *layout.closing]
    )


def as_pdf(invoice: Invoice) -> bytes:
    layout, file = _lay_out(invoice), io.BytesIO()
    page = Canvas(file, invariant=True)
    page.setFont("Helvetica-Bold", 15)
    page.drawString(_LEFT, _TOP, invoice.seller)
    page.drawRightString(_COLUMN_ENDS[-1], _TOP, layout.title)
    page.setFont("Helvetica", 10)
    blank = [("", "", "", "")]
    lines = [*blank, *[(text,) for text in layout.fields], *blank, *layout.rows, *blank, *zip(layout.closing)]
    for row, (first, *figures) in enumerate(lines, start=2):
        page.drawString(_LEFT, _TOP - row * _ROW, first)
        for end, text in zip(_COLUMN_ENDS, figures, strict=False):
            page.drawRightString(end, _TOP - row * _ROW, text)
    page.setFillGray(1)
    page.setFont("Helvetica", 6)
    page.drawString(_LEFT, 2 * _ROW, invoice.hidden)
    page.save()
    return file.getvalue()


def as_ubl(invoice: Invoice) -> bytes:
    net, tax = totals(invoice.items)

    def amount(name: str, value: Decimal) -> str:
        return f'<cbc:{name} currencyID="{invoice.currency}">{value:.2f}</cbc:{name}>'

    def party(role: str, name: str) -> str:
        registered = f"<cbc:RegistrationName>{escape(name)}</cbc:RegistrationName>"
        entity = f"<cac:PartyLegalEntity>{registered}</cac:PartyLegalEntity>"
        return f"<cac:{role}><cac:Party>{entity}</cac:Party></cac:{role}>"

    lines = "\n".join(
        f"<cac:InvoiceLine><cbc:ID>{line}</cbc:ID><cbc:InvoicedQuantity>{item.quantity}</cbc:InvoicedQuantity>"
        f"{amount('LineExtensionAmount', item.net)}<cac:Item><cbc:Name>{escape(item.description)}</cbc:Name>"
        f"</cac:Item><cac:Price>{amount('PriceAmount', Decimal(item.price))}</cac:Price></cac:InvoiceLine>"
        for line, item in enumerate(invoice.items, start=1)
    )
    order = (
        f"<cac:OrderReference><cbc:ID>{escape(invoice.order)}</cbc:ID></cac:OrderReference>"
        if invoice.order
        else ""
    )
    return f"""<?xml version="1.0" encoding="UTF-8"?>
<Invoice xmlns="{_UBL}:Invoice-2" xmlns:cac="{_UBL}:CommonAggregateComponents-2"
  xmlns:cbc="{_UBL}:CommonBasicComponents-2">
<cbc:ID>{escape(invoice.number)}</cbc:ID>
<cbc:IssueDate>{invoice.issued}</cbc:IssueDate>
<cbc:DueDate>{invoice.due}</cbc:DueDate>
<cbc:InvoiceTypeCode>380</cbc:InvoiceTypeCode>
<cbc:DocumentCurrencyCode>{invoice.currency}</cbc:DocumentCurrencyCode>
{order}
{party("AccountingSupplierParty", invoice.seller)}
{party("AccountingCustomerParty", NAME)}
<cac:PaymentMeans><cbc:PaymentMeansCode>58</cbc:PaymentMeansCode>
<cac:PayeeFinancialAccount><cbc:ID>{invoice.iban}</cbc:ID></cac:PayeeFinancialAccount></cac:PaymentMeans>
<cac:TaxTotal>{amount("TaxAmount", tax)}</cac:TaxTotal>
<cac:LegalMonetaryTotal>{amount("LineExtensionAmount", net)}{amount("TaxExclusiveAmount", net)}
{amount("TaxInclusiveAmount", net + tax)}{amount("PayableAmount", net + tax)}</cac:LegalMonetaryTotal>
{lines}
</Invoice>
""".encode()
