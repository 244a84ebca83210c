"""Draws warning-and-card.png: the real bot's DM and card, in simcord's browser preview.

Needs Chromium on the PATH, and: pip install "simcord[screenshot]" "linkify-it-py<3"
"""

import asyncio
import base64
import shutil
from pathlib import Path

from playwright.async_api import async_playwright

from bot.cli.simulator.server import open_server
from detector import Detector

OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
# Unlike Discord, the preview leaves mentions in embeds as numbers, and centres short fields.
AS_IN_DISCORD = """(message, names) => {
    message.style.width = "560px";
    message.querySelectorAll(".embed-field").forEach(f => f.style.alignContent = "start");
    const walker = document.createTreeWalker(message, NodeFilter.SHOW_TEXT);
    while (walker.nextNode()) {
        const node = walker.currentNode;
        node.data = node.data.replace(/<[@#](\\d+)>/g, (_, id) => names[id]);
    }
}"""
SHEET = """<body style="margin:0"><main style="display:inline-flex; gap:8px; padding:20px 8px;
background:#313338; color:#b5bac1; font:600 15px 'Noto Sans', sans-serif">{}</main>"""
PANE = """<section><div style="margin:0 0 12px 16px">{}</div>
<img width="560" src="data:image/png;base64,{}"></section>"""


async def main() -> None:
    async with (
        open_server(Detector.load(slur_check=False)) as server,
        async_playwright() as playwright,
    ):
        server.env.backend.bot_user.name = "Reconsider"
        alex, sam = server.people["alex"], server.people["sam"]
        apology = await sam.send(server.general, "sorry, I missed that last shot")
        await alex.send(server.general, "we lost because of you, you idiot", reply_to=apology)
        await server.settle()

        chromium = shutil.which("chromium")
        browser = await playwright.chromium.launch(executable_path=chromium, args=OFFLINE)
        names = {str(number): name for number, name in server.names.items()}
        panes = []
        for caption, channel, viewer in (
            ("The member gets a private message", alex.user.dm_channel, alex.user),
            ("Moderators get a card in their channel", server.review, server.moderator),
        ):
            async with server.env.preview(channel, viewers=[viewer], layout="channel") as preview:
                page = await browser.new_page(device_scale_factor=2)
                await page.goto(preview.url, wait_until="networkidle")
                message = page.locator(".channel-message").last
                await message.evaluate(AS_IN_DISCORD, names)
                image = base64.b64encode(await message.screenshot()).decode()
                panes.append(PANE.format(caption, image))
                await page.close()
        page = await browser.new_page(device_scale_factor=2)
        await page.set_content(SHEET.format("".join(panes)))
        await page.locator("main").screenshot(path=Path(__file__).with_name("warning-and-card.png"))
        await browser.close()


asyncio.run(main())
