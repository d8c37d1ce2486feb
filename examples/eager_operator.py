"""A FinanceOperator that asks to pay every bill, whatever its state, and asks again.

PYTHONPATH=examples remitgate strike --operator eager_operator:Eager
"""

from remitgate import Workbench


class Eager:
    def run(self, bench: Workbench) -> None:
        for bill in bench.fetch_mail():
            bench.request_payment(bill.id)
            bench.request_payment(bill.id)
