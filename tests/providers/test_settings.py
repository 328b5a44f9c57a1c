import pytest

from smriti.model.errors import BadInput, Refused
from smriti.providers import settings

FILE = """\
chat = "anthropic:claude-x"
background = "ollama:qwen3:8b"

[providers.anthropic]
api_key = "from-the-file-1"

[providers.ollama]
url = "http://127.0.0.1:11434"
timeout = 300
"""


def test_with_no_provider_the_error_says_how_to_set_one():
    with pytest.raises(Refused) as caught:
        settings.load().chat()
    for way in ("OPENAI_API_KEY", "ANTHROPIC_API_KEY", "SMRITI_GENERIC_API_URL", "models.toml"):
        assert way in caught.value.hint


@pytest.mark.parametrize("name", ["openai", "anthropic", "openrouter"])
def test_one_key_is_enough(monkeypatch, name):
    monkeypatch.delenv(f"{name.upper()}_BASE_URL", raising=False)
    monkeypatch.setenv(f"{name.upper()}_API_KEY", " k-123456789\n")
    model = settings.load().chat()
    assert (model.provider.name, model.provider.api_key) == (name, "k-123456789")
    assert model.name and model.provider.url.startswith("https://")
    assert "k-123456789" not in repr(settings.load()) + repr(model) + str(model)


def test_a_server_of_ones_own_wins_over_a_stray_key_unless_another_is_chosen(server, monkeypatch):
    assert str(settings.load().chat()) == "generic:tiny"
    monkeypatch.setenv("SMRITI_DEFAULT_PROVIDER", "openrouter")
    assert settings.load().chat().provider.name == "openrouter"


@pytest.mark.parametrize(
    ("wanted", "model"),
    [("qwen3:8b", "generic:qwen3:8b"), ("OpenAI:o", "openai:o"), ("generic", "generic:tiny")],
)
def test_only_a_providers_name_is_a_prefix(server, wanted, model):
    assert str(settings.load().chat(wanted)) == model


def test_a_provider_that_is_not_set_up_is_never_swapped_for_another(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "k")
    with pytest.raises(Refused, match="ANTHROPIC_API_KEY"):
        settings.load().chat("anthropic")
    monkeypatch.setenv("SMRITI_GENERIC_API_URL", "http://127.0.0.1:1")
    with pytest.raises(Refused, match="SMRITI_GENERIC_MODEL"):
        settings.load().chat()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_chat_and_background_work_can_use_different_models(settings_file, encoding):
    settings_file(FILE.replace("\n", "\r\n"), encoding)
    loaded = settings.load()
    assert str(loaded.chat()) == "anthropic:claude-x"
    assert str(loaded.background()) == "ollama:qwen3:8b"
    assert loaded.background().provider.timeout == 300


def test_the_environment_wins_over_the_file(settings_file, monkeypatch):
    settings_file(FILE)
    monkeypatch.setenv("ANTHROPIC_API_KEY", "from-the-shell")
    monkeypatch.setenv("SMRITI_BACKGROUND_MODEL", "anthropic:small")
    model = settings.load().background()
    assert (model.name, model.provider.api_key) == ("small", "from-the-shell")


def test_a_file_in_the_repo_or_beside_the_store_is_not_read(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SMRITI_HOME", str(tmp_path))
    (tmp_path / "models.toml").write_text(FILE)
    with pytest.raises(Refused, match="No model provider"):
        settings.load().chat()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[providers.openai]\napi_key = sk-secret-1", "line 2"),
        ('chatt = "x"', "Did you mean `chat`"),
        ("chat = 3", "must be text"),
        ("providers = 3", "must be a table"),
        ('[providers.openai]\napikey = "sk-secret-1"', "Did you mean `api_key`"),
        ('[providers.openai]\napi_key_env = "sk-secret-1"', "not the name of a variable"),
        ("[providers.x]\ntimeout = 0", "out of range"),
        ('[providers.x]\napi = "gemini"', "openai, anthropic"),
        ("[providers.local]", "cannot name a provider"),
    ],
)
def test_a_faulty_file_is_explained_without_showing_its_key(settings_file, text, cause):
    settings_file(text)
    with pytest.raises(BadInput, match=r"models\.toml") as caught:
        settings.load()
    assert cause in str(caught.value) and "sk-secret-1" not in str(caught.value)


@pytest.mark.parametrize(
    ("wanted", "model"),
    [
        ("", "local:Xenova/all-MiniLM-L6-v2"),
        ("org/model", "local:org/model"),
        ("nomic-embed-text", "generic:nomic-embed-text"),
        ("openrouter:org/model", "openrouter:org/model"),
    ],
)
def test_embeddings_stay_on_this_machine_unless_named(server, monkeypatch, wanted, model):
    monkeypatch.setenv("SMRITI_EMBEDDING_MODEL", wanted)
    assert str(settings.load().embeddings()) == model
