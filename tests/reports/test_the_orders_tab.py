from tests.support.game import editing


def test_the_open_weeks_tab_comes_first_with_the_treasury_and_deadline_in_view(game):
    game.settings(deadline="Friday noon")
    game.run()
    with editing(game.book("Ash")) as workbook:
        sheet = workbook.active
        assert (sheet.title, sheet.freeze_panes) == ("Orders week 2", "A4")
        assert sheet["A1"].value == "Week 2 · Ash · treasury 52.00 · due Friday noon"
        lists = {
            str(rule.sqref)[0]: rule.formula1 for rule in sheet.data_validations.dataValidation if rule.type == "list"
        }
        choices = {
            at: [row[0].value for row in workbook["Lists"][span.partition("!")[2]]] for at, span in lists.items()
        }
    assert choices["D"] == ["Birch", "Cedar"]
    assert choices["B"][-3:] == ["Brass Ida", "Pike", "Mara"]
    assert "Trade war" not in choices["A"]
