"""Read back what an export wrote, with none of the product's own code."""

import csv
import io
import json
import zipfile

import av


class Unpacked:
    def __init__(self, package):
        self.root = package.path.with_suffix("")
        with zipfile.ZipFile(package.path) as archive:
            archive.extractall(self.root)
            self.names = archive.namelist()
        self.facts = json.loads((self.root / "package.json").read_text())
        self.track = self.facts["tracks"][0]
        self.report = (self.root / "report.html").read_text(encoding="utf-8")

    def rows(self, name):
        with (self.root / name).open(newline="") as text:
            return list(csv.DictReader(text))


def frames(video):
    """Of a file or of bytes, going on past damage."""
    found = []
    with av.open(io.BytesIO(video) if isinstance(video, bytes) else str(video)) as container:
        stream = container.streams.video[0]
        stream.codec_context.thread_count = 1
        try:
            for packet in container.demux(stream):
                try:
                    found += packet.decode()
                except av.FFmpegError:
                    continue
        except av.FFmpegError:
            found += stream.decode(None)
    return found


def rgb(frame):
    return frame.to_ndarray(format="rgb24")
