"""`aug serve` under load on loopback, against the model's own rate for one question at a time."""

import argparse
import asyncio
import os
import re
import subprocess
import sys
import time
from collections import Counter
from itertools import cycle, islice
from pathlib import Path
from statistics import quantiles

import msgspec
from processes import AUG

import augnlu
from augnlu.runtime.server.access import TOKEN_VARIABLE
from augnlu.schemas.formats import read_texts

HOST = "127.0.0.1"
MAX_QUESTIONS = 5000
GRACE_SECONDS = 30


def measure_model_rate(model, texts, seconds):
    start, count = time.perf_counter(), 0
    while (elapsed := time.perf_counter() - start) < seconds:
        model.predict([texts[count % len(texts)]])
        count += 1
    return count / elapsed


def encode_request(text):
    body = msgspec.json.encode({"text": text})
    head = f"POST /parse HTTP/1.1\r\nHost: {HOST}\r\nContent-Type: application/json"
    return f"{head}\r\nContent-Length: {len(body)}\r\n\r\n".encode() + body


async def generate_load(port, texts, connections, seconds):
    """Plain streams, since an HTTP library would take more of the processor than the server does."""
    questions = cycle([(text, encode_request(text)) for text in texts])
    latencies, errors = [], Counter()

    async def send_requests():
        reader, writer = await asyncio.open_connection(HOST, port)
        while (sent := time.perf_counter()) < start + seconds:
            text, request = next(questions)
            writer.write(request)
            head = await reader.readuntil(b"\r\n\r\n")
            body = await reader.readexactly(int(re.search(rb"content-length: (\d+)", head)[1]))
            if (status := int(head.split()[1])) != 200:
                errors[f"status {status}"] += 1
            elif msgspec.json.decode(body)["text"] != text:
                errors["mismatched prediction"] += 1
            else:
                latencies.append(time.perf_counter() - sent)
        writer.close()

    start = time.perf_counter()
    clients = [asyncio.wait_for(send_requests(), seconds + GRACE_SECONDS) for _ in range(connections)]
    errors.update(type(end).__name__ for end in await asyncio.gather(*clients, return_exceptions=True) if end)
    return len(latencies) / (time.perf_counter() - start), latencies, errors


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path, help="a model directory")
    parser.add_argument("questions", type=Path, help="plain lines, or any corpus file")
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--connections", type=int, default=64)
    args = parser.parse_args()
    texts = list(islice(read_texts(args.questions), MAX_QUESTIONS))
    model = augnlu.load(args.model)
    model.predict(texts)  # Warm-up.

    command = [AUG, "serve", "--model", args.model]
    command += ["--host", HOST, "--port", "0"]
    environment = os.environ | {TOKEN_VARIABLE: ""}
    with subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True) as server:
        try:
            first_line = server.stderr.readline()
            if not (address := re.match(r"Serving on \S+:(\d+)", first_line)):
                sys.exit(f"The server did not start: {first_line}")
            # Before and after, keeping the higher, so that machine noise does not inflate the ratio.
            before = measure_model_rate(model, texts, args.seconds / 10)
            load = generate_load(int(address[1]), texts, args.connections, args.seconds)
            rate, latencies, errors = asyncio.run(load)
            model_rate = max(before, measure_model_rate(model, texts, args.seconds / 10))
        finally:
            server.kill()

    percentiles = quantiles([1000 * latency for latency in latencies], n=100)
    print("| | questions a second | ratio | median, ms | 99th percentile, ms | errors |")
    print("|---|---|---|---|---|---|")
    print(f"| the model, one at a time | {model_rate:,.0f} | 1 | | | |")
    print(
        f"| the server, {args.connections} connections, {args.seconds:g} s | {rate:,.0f} "
        f"| {rate / model_rate:.2f} | {percentiles[49]:.1f} | {percentiles[98]:.1f} | {errors.total()} |"
    )
    if errors:
        sys.exit(f"Errors: {dict(errors)}")


if __name__ == "__main__":
    main()
