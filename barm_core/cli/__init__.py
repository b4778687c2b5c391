"""The command shell: our commands and the plugins', each imported only when it runs."""

import atexit
import gc
import io
import logging
import os
import sys
from typing import Any

import click

from ..basics.errors import BarmError, PluginError, without_passwords
from ..plugins import registry
from . import jobs, plugins
from .heap import reuse_freed_memory


class Shell(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [*self.commands, *registry.installed("command")]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in self.commands:
            return self.commands[cmd_name]
        if cmd_name not in registry.installed("command") and cmd_name not in registry.catalogued("command"):
            return None
        try:
            command: click.Command = registry.find("command", cmd_name)
        except PluginError as error:
            return _broken(cmd_name, error)
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (BarmError, OSError, MemoryError) as error:
            if ctx.params["debug"] or isinstance(error, BrokenPipeError):
                raise
            raise click.ClickException(without_passwords(" ".join(_explain(error).split()))) from error
        except click.UsageError as error:  # it quotes the arguments
            if (safe := without_passwords(error.format_message())) != error.format_message():
                raise click.UsageError(safe, error.ctx) from None
            raise


def _broken(name: str, error: PluginError) -> click.Command:
    def refuse() -> None:
        raise error

    settings = {"ignore_unknown_options": True, "allow_extra_args": True}
    return click.Command(name, callback=refuse, help=f"Broken: {error}", context_settings=settings)


def _explain(error: Exception) -> str:
    if isinstance(error, MemoryError):
        return "out of memory; match fewer rows at a time, or --ignore long columns"
    if isinstance(error, OSError) and error.filename:
        return f"cannot open {error.filename}: {error.strerror}; check the path"
    return str(error)


@click.group(cls=Shell, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="barm-core")
@click.option("--debug", is_flag=True, help="Show the traceback of an error.")
def main(debug: bool) -> None:
    """Find the records that are the same thing, with no configuration and no labels."""
    logging.basicConfig(format="%(message)s", stream=sys.stderr)
    if isinstance(sys.stdout, io.TextIOWrapper):  # a pipe on Windows has a code page, which lacks most letters
        sys.stdout.reconfigure(errors="replace")
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its idle threads spin on the cores that ours need
    gc.set_threshold(200_000)  # imports make many objects and little garbage: searching them costs a small run a fifth
    atexit.register(gc.freeze)
    reuse_freed_memory()


for _command in (jobs.link, jobs.dedupe, jobs.plan, jobs.block, plugins.plugins):
    main.add_command(_command)
