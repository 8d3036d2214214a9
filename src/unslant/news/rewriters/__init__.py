"""Engines that propose other wordings. Whatever they propose must still pass the guard."""
