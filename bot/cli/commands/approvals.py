"""List and withdraw standing approvals."""

from typing import Annotated

import typer

from bot.cli.terminal import say, show, show_table, terminal_user


def approvals(
    withdraw: Annotated[str, typer.Option(metavar="ID", help="Withdraw the approval with this id.")] = "",
) -> None:
    """List the kinds of change that reviewers have approved in advance."""
    from bot.wiring import open_context
    from bot.workflow.decisions import approvals as approving

    with open_context() as context:
        if withdraw:
            approving.withdraw(context, withdraw, terminal_user())
            return show("The approval is withdrawn. What it has confirmed stands.")
        standing = approving.standing_approvals(context)
    rows = [
        (title, each.source or "all sources", each.by, f"{each.at.astimezone(context.timezone):%Y-%m-%d}", each.id)
        for each, title in standing
    ]
    show_table(("Confirms", "For", "Approved by", "Since", "Id"), rows)
    return None if rows else say("There are no standing approvals. Reviewers give them on routine cards in Slack.")
