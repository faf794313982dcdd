"""`rehear completion`: a shell's script for tab completion."""

import click

from rehear.cli.common import examples


@click.command(
    "completion",
    epilog=examples("completion bash >> ~/.bashrc", "completion fish > ~/.config/fish/completions/rehear.fish"),
)
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def command(ctx: click.Context, shell: str) -> None:
    """Print the script that gives a shell tab completion."""
    from click.shell_completion import get_completion_class

    completion_class = get_completion_class(shell)
    assert completion_class
    completion = completion_class(
        cli=ctx.find_root().command, ctx_args={}, prog_name="rehear", complete_var="_REHEAR_COMPLETE"
    )
    click.echo(completion.source())
