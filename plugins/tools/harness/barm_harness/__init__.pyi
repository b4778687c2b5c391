from .benchmarks import Benchmark as Benchmark
from .comparing import compare as compare
from .report import Findings as Findings
from .report import Report as Report
from .rows import Row as Row
from .rows import Section as Section
