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

    completion = get_completion_class(shell)
    assert completion
    click.echo(completion(ctx.find_root().command, {}, "rehear", "_REHEAR_COMPLETE").source())
