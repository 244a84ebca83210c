"""The running bot's memory over a million distinct messages. Linux only.

python -m benchmarks.bot_memory FILE
"""

import asyncio
from itertools import islice

from benchmarks.bot_rig import arguments, chat, running_bot
from tests.faults.records import INSULT

STEPS = 10
INSULT_EVERY = 101


async def main() -> None:
    """Print the resident size after each tenth, and the peak."""
    parser = arguments(__doc__)
    parser.add_argument("--messages", type=int, default=1_000_000)
    options = parser.parse_args()
    texts = (
        text if number % INSULT_EVERY else f"{text}, {INSULT}"
        for number, text in enumerate(chat(options.file))
    )
    async with running_bot() as bot:
        print(f"Connected: {bot.memory():.0f} MiB")
        for _ in range(STEPS):
            await bot.feed(islice(texts, options.messages // STEPS))
            now = await bot.figures()
            print(
                f"{now['messages_scored_total']:>9,.0f} messages, "
                f"{now['incidents_saved_total']:>6,.0f} incidents: {bot.memory():.0f} MiB"
            )
        print(f"Peak: {bot.memory('VmHWM'):.0f} MiB. Slur check on: {now['slur_check_up'] == 1}")


if __name__ == "__main__":
    asyncio.run(main())
