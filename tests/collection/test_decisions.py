from oakgall.collection.decisions import Action, Decision, Place, Subject, in_words


def test_a_decision_about_a_removed_book_names_the_page():
    gone = Subject(Place("Psalter", "A2r", "", 0, 100, 100))
    kept = Subject(Place("Hours", "B1r", "", 0, 100, 100), page=1, impression=7)
    said = in_words(Decision("key", "2020-01-01", "someone", Action.JOIN, (gone, kept)))
    assert said == "a withdrawn impression (Psalter, A2r) and no. 7 are from one block."
