"""A made-up bakery with its books and a morning of mail. Every domain ends in `.example`."""
