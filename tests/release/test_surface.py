from tests.release.surface import SNAPSHOT, surface


def test_the_public_surface_changes_only_on_purpose():
    """A line may grow at its end, or be added: then run `make surface`. Any other change breaks a user."""
    assert surface() == SNAPSHOT.read_text().splitlines()
