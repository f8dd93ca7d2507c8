"""`litetop completion`: the script that makes Tab work in a shell."""

import click


@click.command("completion")
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish", "powershell"]))
@click.pass_context
def command(context: click.Context, shell: str) -> None:
    """Print the completion script for a shell.

    \b
    bash, in ~/.bashrc:       eval "$(litetop completion bash)"
    zsh, in ~/.zshrc:         eval "$(litetop completion zsh)"
    fish, once:               litetop completion fish > ~/.config/fish/completions/litetop.fish
    PowerShell, in $PROFILE:  litetop completion powershell | Out-String | Invoke-Expression
    """
    from click.shell_completion import get_completion_class

    completion = get_completion_class(shell)
    assert completion is not None
    click.echo(completion(context.find_root().command, {}, "litetop", "_LITETOP_COMPLETE").source())
