from tests.docs.pages import examples


def test_the_pages_examples_run_as_they_are_written():
    key_function, scripted_model = examples("docs/models.md", "python")
    given = {}
    exec(key_function, given)
    assert callable(given["desk"].settings.model_key)
    exec(scripted_model, given)
    assert len(given["script"].requests) == 2
