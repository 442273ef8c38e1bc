"""The Discord webhook."""

import secrets

import click

from processor import console, passwords
from processor.campaign.folder import Folder
from processor.campaign.settings import Settings
from processor.campaign.settings_file import save_settings
from processor.channels.discord.webhook import VARIABLE, DiscordError, Webhook, kept_address


def set_up_discord(folder: Folder, settings: Settings) -> list[str]:
    """Returns what is still to mend."""
    console.say("In Discord, open Edit Channel > Integrations > Webhooks > New Webhook, and click Copy Webhook URL.")
    typed = click.prompt("Paste it here (it is not shown)", hide_input=True, default="", show_default=False)
    address = passwords.pasted(typed).strip() or kept_address(settings.discord)
    try:
        Webhook(address).look_up()
    except DiscordError as error:
        return [f"Discord: {error}"]
    name = settings.discord.keyring_name or f"discord-{secrets.token_hex(4)}"
    passwords.keep(name, address)
    # Even with no keyring, so that a pass which lacks the variable keeps its posts and says so.
    save_settings(folder.root, "discord", {"post": True, "keyring_name": name})
    if passwords.find(VARIABLE, name).strip() != address:
        return [f"Discord: the webhook works, but Bourse cannot use it until it is in the variable {VARIABLE}."]
    console.say("The webhook works. Each newsletter will be posted there.")
    return []
