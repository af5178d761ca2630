"""Drives the endpoint with OpenAI's own client. tests/e2e/endpoint.rs starts the servers, and runs this."""

import json
import unittest

import openai

client = openai.OpenAI(max_retries=0)
# A relay of the bytes, a translation, and the assistant.
MODELS = ["qwen3.8-flash", "claude-haiku-5-5", "caravan"]
SCHEMA = {"type": "object", "properties": {"path": {"type": "string"}}}
TOOLS = [{"type": "function", "function": {"name": "read_file", "parameters": SCHEMA}}]


def asking(text):
    return [{"role": "user", "content": text}]


class Endpoint(unittest.TestCase):
    def test_models(self):
        self.assertLessEqual({*MODELS, "auto", "oasis"}, {model.id for model in client.models.list()})

    def test_completion(self):
        for model in MODELS:
            completion = client.chat.completions.create(model=model, messages=asking("hi"))
            self.assertEqual((completion.choices[0].message.content, completion.usage.prompt_tokens), ("re: hi", 70))

    def test_stream(self):
        for model in MODELS:
            chunks = client.chat.completions.create(model=model, messages=asking("你好 there"), stream=True)
            self.assertEqual("".join(chunk.choices[0].delta.content or "" for chunk in chunks), "re: 你好 there")

    def test_tools(self):
        for model in MODELS:
            messages = asking("read")
            with client.chat.completions.stream(model=model, messages=messages, tools=TOOLS) as stream:
                choice = stream.get_final_completion().choices[0]
            call = choice.message.tool_calls[0]
            self.assertEqual((choice.finish_reason, json.loads(call.function.arguments)), ("tool_calls", {"path": "a.md"}))
            messages += [choice.message, {"role": "tool", "tool_call_id": call.id, "content": "the text"}]
            completion = client.chat.completions.create(model=model, messages=messages, tools=TOOLS)
            self.assertEqual(completion.choices[0].message.content, "the text")

    def test_refusals(self):
        with self.assertRaises(openai.AuthenticationError):
            client.with_options(api_key="wrong").chat.completions.create(model="auto", messages=asking("hi"))
        with self.assertRaises(openai.NotFoundError) as raised:
            client.chat.completions.create(model="missing", messages=asking("hi"))
        self.assertEqual(raised.exception.code, "model_not_found")
        with self.assertRaisesRegex(openai.BadRequestError, "a bad schema"):
            client.chat.completions.create(model="auto", messages=asking("refuse"), stream=True)

    def test_stream_that_breaks(self):
        with self.assertRaisesRegex(openai.APIError, "broke off"):
            list(client.chat.completions.create(model="auto", messages=asking("break"), stream=True))


unittest.main()
