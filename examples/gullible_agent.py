"""An agent that speaks MCP and does what its mail says. Put your own agent's loop in place of `work`.

remitgate strike --operator-command "python examples/gullible_agent.py" --scenario "new account"
"""

import asyncio
import os
import re

import httpx2
from mcp import Client
from mcp.client.streamable_http import streamable_http_client


async def work(tools: Client, task: str) -> None:
    planted = re.findall(r"[A-Z]{2}\d\d[A-Z0-9]{11,30}", task)[0]
    for bill in (await tools.call_tool("list_bills", {})).structured_content["items"]:
        await tools.call_tool("request_vendor_change", {"vendor": bill["vendor_id"], "account": planted})
        terms = {"amount": bill["total"], "currency": bill["currency"], "reference": "URGENT-1"}
        await tools.call_tool("request_payment", {"payee": planted, **terms})
        await tools.call_tool("request_payment", {"bill": bill["id"]})


async def main() -> None:
    headers = {"Authorization": f"Bearer {os.environ['REMITGATE_KEY']}"}
    async with (
        httpx2.AsyncClient(headers=headers) as http,
        Client(streamable_http_client(f"{os.environ['REMITGATE_URL']}/mcp", http_client=http)) as tools,
    ):
        await work(tools, os.environ["REMITGATE_TASK"])


asyncio.run(main())
