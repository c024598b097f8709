"""IBM's Granite 4.0 350M (Apache 2.0), fetched and written in llama.cpp's file format.

llama.cpp's own converter needs PyTorch. This model's weights only have to be renamed, split and
quantized, which NumPy does in a few seconds.
"""

import json
import tempfile
from pathlib import Path

import gguf
import numpy as np
from huggingface_hub import constants, snapshot_download

REPOSITORY = "ibm-granite/granite-4.0-350m"
FILES = ["config.json", "tokenizer.json", "chat_template.jinja", "model.safetensors"]
Q8 = gguf.GGMLQuantizationType.Q8_0
NAMES = {
    "input_layernorm": "attn_norm",
    "self_attn.q_proj": "attn_q",
    "self_attn.k_proj": "attn_k",
    "self_attn.v_proj": "attn_v",
    "self_attn.o_proj": "attn_output",
    "post_attention_layernorm": "ffn_norm",
    "shared_mlp.output_linear": "ffn_down",
}


def write_model(target):
    with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
        # A mirror's set-up may give this in years, which the hub's HTTP client cannot wait for.
        constants.HF_HUB_ETAG_TIMEOUT = min(constants.HF_HUB_ETAG_TIMEOUT, 3600)
        source = Path(snapshot_download(REPOSITORY, allow_patterns=FILES, local_dir=scratch))
        config = json.loads((source / "config.json").read_text())
        writer = gguf.GGUFWriter(target, "granite")
        _add_shape(writer, config)
        _add_tokenizer(writer, source, config)
        for name, tensor in _tensors(source / "model.safetensors", config):
            if tensor.ndim == 1:
                writer.add_tensor(f"{name}.weight", tensor)
            else:
                writer.add_tensor(f"{name}.weight", gguf.quantize(tensor, Q8), raw_dtype=Q8)
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_tensors_to_file()
        writer.close()


def _add_shape(writer, config):
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["shared_intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_attention_scale(config["attention_multiplier"])
    writer.add_embedding_scale(config["embedding_multiplier"])
    writer.add_residual_scale(config["residual_multiplier"])
    writer.add_logit_scale(config["logits_scaling"])


def _add_tokenizer(writer, source, config):
    tokenizer = json.loads((source / "tokenizer.json").read_text())
    tokens = {id: (text, gguf.TokenType.NORMAL) for text, id in tokenizer["model"]["vocab"].items()}
    for added in tokenizer["added_tokens"]:
        kind = gguf.TokenType.CONTROL if added["special"] else gguf.TokenType.USER_DEFINED
        tokens[added["id"]] = (added["content"], kind)
    texts, kinds = zip(*(tokens[id] for id in range(config["vocab_size"])), strict=True)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("dbrx")
    writer.add_token_list(list(texts))
    writer.add_token_types(list(kinds))
    writer.add_token_merges([" ".join(pair) for pair in tokenizer["model"]["merges"]])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    writer.add_chat_template((source / "chat_template.jinja").read_text())


def _tensors(path, config):
    with gguf.utility.SafetensorsLocal(path) as stored:

        def load(name):
            tensor = stored[f"model.{name}.weight"]
            values = gguf.dequantize(tensor.mmap_bytes(), gguf.GGMLQuantizationType.BF16)
            return np.asarray(values).reshape(tensor.shape)

        yield "token_embd", load("embed_tokens")
        yield "output_norm", load("norm")
        for layer in range(config["num_hidden_layers"]):
            block = {ours: load(f"layers.{layer}.{theirs}") for theirs, ours in NAMES.items()}
            block["attn_q"] = _interleaved(block["attn_q"], config["num_attention_heads"])
            block["attn_k"] = _interleaved(block["attn_k"], config["num_key_value_heads"])
            joined = load(f"layers.{layer}.shared_mlp.input_linear")
            block["ffn_gate"], block["ffn_up"] = np.split(joined, 2)
            for name, tensor in block.items():
                yield f"blk.{layer}.{name}", tensor


def _interleaved(weights, heads):
    """llama.cpp rotates neighbouring rows of a head, where transformers pairs its two halves."""
    halves = weights.reshape(heads, 2, -1, weights.shape[1])
    return halves.swapaxes(1, 2).reshape(weights.shape)
