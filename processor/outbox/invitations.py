"""The mail of those who are invited and have not yet played."""

from processor.campaign.invitees import InviteesReceipt
from processor.campaign.records import Shown
from processor.campaign.store import Store
from processor.forms.english.joining import join_sentence
from processor.outbox.agenda import Buttons, reply_to
from processor.outbox.mails import Mails, coded_letter
from processor.outbox.paths import mail_path
from processor.outbox.wanted import Wanted
from processor.reports.wording import SUBJECTS


class Invitations(Mails):
    def write(self, store: Store, due: Wanted) -> "Invitations":
        """Inside a transaction, since each has a code. Each is an invitation, a receipt, or the GM's own words."""
        week = self.week
        for key, content in due.items():
            invitee, receipt = week.invitees[key.reader], content if isinstance(content, InviteesReceipt) else None
            offer = receipt.offer if receipt else None
            code = store.code_for(Shown("", None, 0, invitee=key.reader, offer=offer))
            part = self.printer.part(
                "invitation",
                invitee=invitee,
                receipt=receipt,
                offer=join_sentence(offer) if offer else "",
                from_the_gm=content if isinstance(content, str) else "",
                has_joined=key.reader in week.factions_by_address,
                settings=week.settings,
                masthead=week.masthead,
                week=0 if week.is_signing_up else week.number,
                factions=sorted(each.name for each in week.roster.active),
                agenda=Buttons(code, reply_to(week.settings, week.number, code)),
            )
            subject = week.wording.say("invitation_subject", week.masthead, content is None, template=SUBJECTS)
            letter = coded_letter(self.printer, subject, code, [part], self.rules_file if content is None else {})
            letter.answers = list(filter(None, [receipt.mail])) if receipt else None
            path = mail_path("invitations", key.subject.replace(" ", "-"), invitee.address)
            self.address([key], path, invitee.name, invitee.address, letter)
        return self
