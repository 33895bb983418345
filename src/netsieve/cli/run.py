"""One run of a command: its progress, its printed findings and its output files."""

import logging
import secrets
import shlex
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import fields
from pathlib import Path
from threading import Lock
from typing import Any

import typer
from rich.cells import cell_len
from rich.console import Console
from rich.progress import Progress, TaskID

from ..core.atomic import check_writable, replacing
from ..core.errors import InputError
from ..core.progress import LOGGER, listening
from ..io.writers import NETWORK_FORMATS, REPORT_FORMATS, TABLE_FORMATS, check_format
from ..viz.findings import Findings, as_text, count, printable
from .advice import flags_of, worded
from .next_step import as_command
from .options import FigureFiles
lazy from ..viz.figures import figure_files
lazy from ..viz.report import write_report

_ROWS = 15
_PATIENCE = 0.5  # seconds before a progress bar shows


def _figure_folder(wanted: FigureFiles, used: set[Path]) -> Path | None:
    """Return the folder for figures, which exists or can be made."""
    if wanted.figures is None:
        if wanted.figure_format or wanted.figure_width:
            raise InputError("--figure-format and --figure-width need --figures DIR. Add it.")
        return None
    folder = Path(wanted.figures).expanduser()
    if folder.is_dir():
        check_writable(folder / f"network.{wanted.figure_format or 'pdf'}")
    elif folder.exists() or folder.resolve() in used:
        raise InputError(f"--figures takes a folder, but {folder} is a file. Choose another name.")
    elif folder.suffix.lower() in (".pdf", ".svg", ".png"):
        raise InputError(
            f"--figures takes a folder, but {folder} reads as a file's name. Drop its ending; "
            "--figure-format chooses pdf or svg."
        )
    else:
        check_writable(folder)
    return folder


class Run(logging.Handler):
    """Checks the outputs before any work, and collects the readers' notes while it lasts."""

    def __init__(
        self,
        context: typer.Context,
        inputs: Sequence[Path | None] = (),
        *,
        seed: int | None = None,
        report: Path | None = None,
        tables: Sequence[Path | None] = (),
        graphs: Sequence[Path | None] = (),
        saved: Path | None = None,
    ) -> None:
        super().__init__()
        self.arguments, self.report, self.seed = context.obj, report, seed
        self.context, self.flags = context, flags_of(context.command)
        self.notes: list[str] = []
        self.writers: dict[Path, Callable[[Path], None]] = {}
        self.console = Console(markup=False, highlight=False, emoji=False)
        self.bars = Progress(console=Console(stderr=True), transient=True)
        self.tasks: dict[str, TaskID] = {}
        self.drawing = Lock()
        self.stack, self.start = ExitStack(), time.monotonic()
        used = {path.expanduser().resolve() for path in inputs if path}
        kinds = [(tables, TABLE_FORMATS), (graphs, NETWORK_FORMATS), ([report], REPORT_FORMATS)]
        for paths, formats in [*kinds, ([saved], ())]:
            for path in filter(None, paths):
                if formats:
                    check_format(path, formats)
                if (real := check_writable(path)) in used:
                    raise InputError(
                        f"{path} is named twice, and would be overwritten. Choose another."
                    )
                used.add(real)
        names = [field.name for field in fields(FigureFiles)]
        self.pictures = FigureFiles(**{name: context.params.get(name) for name in names})
        self.used, self.folder = used, _figure_folder(self.pictures, used)

    def fresh_seed(self, seed: int | None) -> int:
        """Return the user's seed, or a new one."""
        self.seed = secrets.randbelow(10**9) if seed is None else seed
        return self.seed

    def emit(self, record: logging.LogRecord) -> None:
        """Keep a reader's note, or print how long slow work has left."""
        text = worded(record.getMessage() if record.args else record.msg, self.flags)
        if record.name == LOGGER.name:
            print(text, file=sys.stderr, flush=True)
        elif text not in self.notes:
            self.notes.append(text)

    def __enter__(self) -> Run:
        logger = logging.getLogger("netsieve")
        self.stack.callback(logger.setLevel, logger.level)
        self.stack.callback(logger.removeHandler, self)
        logger.setLevel(logging.INFO)
        logger.addHandler(self)
        if self.bars.console.is_terminal:
            self.stack.enter_context(listening(self._advance))
        return self

    def __exit__(self, *error: object) -> None:
        self._clear()
        self.stack.close()

    def _advance(self, label: str, done: float, total: float) -> None:
        if time.monotonic() - self.start < _PATIENCE:
            return
        with self.drawing:
            if label not in self.tasks:
                self.tasks[label] = self.bars.add_task(label)
                self.bars.start()
            task = self.tasks[label]
            if not done:  # the same work again, whose estimate starts afresh
                self.bars.reset(task)
            self.bars.update(task, completed=done, total=total if total > 1 else None)
            self.bars.update(task, visible=done < total)

    def _clear(self) -> None:
        if self.tasks:
            self.bars.stop()

    def write(self, path: Path | None, writer: Callable[[Path], None]) -> None:
        """Have `finish` call ``writer(path)``, if the user asked for that file."""
        if path is not None:
            self.writers[path] = writer

    def finish(self, *sections: Findings) -> None:
        """Write the files, all or none, then print the findings."""
        for found in sections:
            for lines in (found.summary, found.diagnostics):
                own = (worded(line, self.flags) for line in lines)
                lines[:] = [line for line in own if line not in self.notes]
            found.next_step = found.next_step and as_command(found.next_step, self.context)
        self.write(self.report, lambda path: self._write_report(path, sections))
        written = [*map(str, self.writers), *self._add_figures(sections)]
        with ExitStack() as drafts:
            for path, writer in self.writers.items():
                writer(drafts.enter_context(replacing(path)))
        self._clear()
        if hasattr(sys.stdout, "reconfigure"):  # for names that the terminal cannot show
            sys.stdout.reconfigure(errors="replace")
        self._say(*self.notes)
        for found in sections:
            self.console.print(f"\n{found.title}\n", style="bold")
            self._say(*found.summary)
            if step := found.next_step:
                self._say(f"{step.purpose}, run:")
                self.console.print(f"  {printable(step.code)}", soft_wrap=True)  # to paste whole
            self._tables(found.tables, first=found is sections[0])
            self._say(*[""] * bool(found.terms), *map(": ".join, found.terms.items()))
            self._say(*[""] * bool(found.diagnostics), *found.diagnostics)
        if written:
            self._say("", f"Wrote {', '.join(written)}.")

    def _add_figures(self, sections: Sequence[Findings]) -> list[str]:
        """Have `finish` write the figures, and return the words for them."""
        if self.folder is None:
            return []
        wanted = self.pictures
        files = figure_files(sections, wanted.figure_format or "pdf", wanted.figure_width)
        if not files:
            return ["no figure, since this result has none"]
        for name, writer in files.items():
            if (self.folder / name).resolve() in self.used:
                raise InputError(f"{self.folder / name} is a figure's name. Choose another.")
            self.write(self.folder / name, writer)
        self.folder.mkdir(exist_ok=True)
        return [f"{count(len(files), 'figure')} in {self.folder}"]

    def _write_report(self, path: Path, sections: Sequence[Findings]) -> None:
        given = self.seed is None or any(a.split("=")[0] == "--seed" for a in self.arguments)
        command = shlex.join(
            ["netsieve", *self.arguments, *["--seed", str(self.seed)] * (not given)]
        )
        write_report(path, *sections, seed=self.seed, command=command, inputs=self.notes)

    def _say(self, *lines: str) -> None:
        for line in lines:
            self.console.print(printable(line), soft_wrap=not self.console.is_terminal)

    def _tables(self, tables: Mapping[str, Any], first: bool) -> None:
        for place, (caption, table) in enumerate(tables.items()):
            header, rows, numeric = as_text(table, _ROWS)
            if not rows:
                continue
            self._say("", f"{caption}:")
            widths = [max(map(cell_len, column)) for column in zip(header, *rows, strict=True)]
            for row in [header, *rows]:  # never cut to the terminal's width: no digit may be lost
                pads = [" " * (width - cell_len(c)) for c, width in zip(row, widths, strict=True)]
                cells = zip(row, pads, numeric, strict=True)
                line = "  ".join(pad + cell if right else cell + pad for cell, pad, right in cells)
                self.console.print(line.rstrip(), style="bold" * (row is header), soft_wrap=True)
            if len(table) > _ROWS:
                where = "--out writes" if first and not place else "--report shows"
                self._say(f"... and {len(table) - _ROWS:,} more. {where} them all.")
