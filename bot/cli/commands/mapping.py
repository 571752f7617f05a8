"""`intake mapping`: drafting the mapping of a team's own collection."""

from typing import Annotated

import typer

from bot.cli.terminal import show

app = typer.Typer(help="Map your own collection.", no_args_is_help=True, rich_markup_mode=None)


@app.command()
def detect(collection: Annotated[str, typer.Argument(help="Its name, or DATABASE.COLLECTION.")]) -> None:
    """Print a mapping, drafted from a sample of the collection. It writes nothing."""
    from bot.settings import load_settings
    from bot.wiring import open_catalogue_server
    from bot.workflow.catalogue.mapping_draft import draft_mapping
    from storage.catalogue.survey import survey_collection

    settings = load_settings()
    fields = settings.declared_fields()
    with open_catalogue_server(settings) as database:
        show(draft_mapping(survey_collection(database, collection), fields))
