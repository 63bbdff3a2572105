"""The peers that run a model on ONNX Runtime, through Optimum.

Optimum needs an older transformers than duckprep does, so this file runs in a virtual environment of its own:
    pip install 'sentence-transformers[onnx]'
It keeps the converted models there. `int8` is sentence-transformers' own quantisation, for AVX-512 with VNNI.
The `fused` forms have Optimum's optimisations of level O3.
"""

import json
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import numpy as np

BATCH_SIZES = (4, 8, 16, 32)


def run_in(venv, job, model, threads, text_sets):
    """For each form of the model, a result for each list of texts: its `seconds`, `batch` size and `output`."""
    command = [Path(venv, "bin/python"), "-I", __file__, job, model, str(threads)]
    done = subprocess.run(command, input=json.dumps(text_sets), text=True, capture_output=True)
    if done.returncode:
        sys.exit(done.stderr[-3000:])
    return json.loads(done.stdout.splitlines()[-1])


def quantize_fused(graph, quantized):
    """Optimum's quantiser cannot infer the types in a fused graph, so ONNX Runtime's is told them."""
    from onnx import TensorProto
    from onnxruntime.quantization import quantize_dynamic

    quantize_dynamic(graph, quantized, per_channel=True, extra_options={"DefaultTensorType": TensorProto.FLOAT})


def embedders(source, folder, options):
    from sentence_transformers import (
        SentenceTransformer,
        export_dynamic_quantized_onnx_model,
        export_optimized_onnx_model,
    )

    def load(file):
        settings = {"file_name": f"onnx/{file}", "session_options": options, "provider": "CPUExecutionProvider"}
        return SentenceTransformer(str(folder), backend="onnx", model_kwargs=settings)

    if not (folder / "onnx/model_O3_int8.onnx").exists():
        model = SentenceTransformer(source, backend="onnx", device="cpu")
        model.save_pretrained(str(folder))
        export_optimized_onnx_model(model, "O3", str(folder))
        export_dynamic_quantized_onnx_model(load("model.onnx"), "avx512_vnni", str(folder), file_suffix="int8")
        quantize_fused(folder / "onnx/model_O3.onnx", folder / "onnx/model_O3_int8.onnx")

    def encode(model, texts, batch):
        return model.encode(texts, batch_size=batch, normalize_embeddings=True)

    files = {"fused fp32": "model_O3.onnx", "int8": "model_int8.onnx", "fused int8": "model_O3_int8.onnx"}
    return {form: partial(encode, load(file)) for form, file in files.items()}


def correctors(source, folder, options):
    """The least that a corrector does: one pass, in batches sorted by length."""
    from onnxruntime import InferenceSession
    from transformers import AutoTokenizer

    graph = folder / "model_optimized_quantized.onnx"
    if not graph.exists():
        from optimum.onnxruntime import AutoOptimizationConfig, ORTModelForMaskedLM, ORTOptimizer

        model = ORTModelForMaskedLM.from_pretrained(source, export=True)
        ORTOptimizer.from_pretrained(model).optimize(AutoOptimizationConfig.O3(), folder)
        quantize_fused(folder / "model_optimized.onnx", graph)
    tokenizer, session = AutoTokenizer.from_pretrained(source), InferenceSession(graph, options)

    def correct(texts, batch):
        texts = sorted(texts, key=len)
        for start in range(0, len(texts), batch):
            inputs = tokenizer(texts[start : start + batch], padding=True, return_tensors="np")
            session.run(None, dict(inputs))[0].argmax(-1)

    return {"fused int8": correct}


def timed(work, texts, batch):
    start = time.perf_counter()
    output = work(texts, batch)
    return {"seconds": time.perf_counter() - start, "batch": batch, "output": np.asarray(output).tolist()}


def at_its_best(work, texts):
    """Times all the texts, in the batch size that is quickest on some of middling length."""
    some = sorted(texts, key=len)[len(texts) // 2 :][: max(BATCH_SIZES)]
    work(some, max(BATCH_SIZES))
    return timed(work, texts, min(BATCH_SIZES, key=lambda batch: timed(work, some, batch)["seconds"]))


def main(job, source, threads):
    from onnxruntime import SessionOptions

    options = SessionOptions()
    options.intra_op_num_threads = int(threads)
    folder = Path(sys.prefix, "converted", job, Path(source).name)
    forms = {"embed": embedders, "correct": correctors}[job](source, folder, options)
    text_sets = json.load(sys.stdin)
    print(json.dumps({form: [at_its_best(work, texts) for texts in text_sets] for form, work in forms.items()}))


if __name__ == "__main__":
    main(*sys.argv[1:])
