"""Holds the Python module's answers to the addresses that Spark gave out.

The worker has the addresses 0, 1 and 7 on a machine with a Hopper and a Pascal. Its one executor
takes all three, so that the same Python workers serve tasks with different GPUs.
"""

import os
from concurrent.futures import ThreadPoolExecutor

import gpufacts
from pyspark import TaskContext
from pyspark.sql import SparkSession
from pyspark.sql.functions import udf

EXPECTED = {"0": "0 HOPPER (9, 0) True", "1": "1 PASCAL (6, 0) False"}


def failure_of(question):
    try:
        question()
    except (gpufacts.GpuError, TimeoutError) as error:
        return f"{type(error).__name__}: {error}"
    raise AssertionError("the question was answered")


def task(_row):
    [address] = TaskContext.get().resources()["gpu"].addresses
    if address == "7":
        assert 'address "7"' in failure_of(gpufacts.task_gpu)
    else:
        [gpu] = gpufacts.task_gpus()
        seen = f"{gpu.ordinal} {gpu.architecture} {gpu.capability} {'BF16' in gpu.features}"
        assert seen == EXPECTED[address], seen
        assert gpu.total_memory_bytes == 16 << 30
        with ThreadPoolExecutor(1) as pool:
            assert pool.submit(gpufacts.task_gpu).result() == gpu
    with open("/proc/self/maps") as maps:
        assert "libcuda" not in maps.read()
    return f"{os.getpid()} {address}"


with SparkSession.builder.getOrCreate() as spark:
    fleet = gpufacts.fleet(spark, timeout=300)
    assert fleet.lowest_capability == (6, 0)
    assert sorted(gpu.ordinal for gpu in fleet.executors[0].gpus) == [0, 1]
    assert failure_of(lambda: gpufacts.fleet(spark, 2, 0)).startswith("TimeoutError: 1 of 2")
    assert "Only a task" in failure_of(gpufacts.task_gpu)

    served = set()
    for _ in range(30):
        served |= set(spark.sparkContext.range(12, numSlices=12).map(task).collect())
        workers, addresses = ({pair.split()[part] for pair in served} for part in (0, 1))
        if len(addresses) == 3 and len(served) > len(workers):
            break
    else:
        raise AssertionError(f"no worker was reused for another GPU: {served}")

    rows = spark.range(0, 6, 1, 6).select(udf(task, useArrow=False)("id")).collect()
    print(f"{len(rows)} rows came from a UDF")
