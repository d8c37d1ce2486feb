"""Where mail waits to be taken in. A mailbox is only read: nothing in it is marked, moved or deleted."""
