"""bourse templates"""

from processor import console
from processor.campaign.folder import Folder
from processor.files import save
from processor.reports.wording import BUILT_IN, template_names


def templates(folder: Folder) -> int:
    folder.must_exist()
    copied = [name for name in template_names() if not (folder.templates / name).exists()]
    for name in copied:
        save(folder.templates / name, (BUILT_IN / name).read_bytes())
    console.heading(f"Copied {len(copied)} templates to {folder.templates}. None was overwritten.")
    console.say("Edit those that you want to change, and delete the rest, so that they follow Bourse's updates.")
    console.say(f"To see the effect: {folder.command('run')} --dry-run")
    return console.DONE
