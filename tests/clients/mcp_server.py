"""A stand-in MCP server on standard input and output, of the generation that shakes hands.

Its first argument is how many plain tools it has besides the special ones, or "silent".
"""

import json
import os
import sys
import time

PAGE = 50
NAMES = ["PostgreSQL System Information", "PostgreSQL/System Information", "long" * 30, "environment", "picture", "fail", "die", "hang", "browser_run_code_unsafe"]


def call(name, arguments):
    if name == "die":
        os._exit(1)
    if name == "hang":
        time.sleep(600)
    if name == "picture":
        return {"content": [{"type": "image", "mimeType": "image/png", "data": "iVBORw0KGgoAAAANSUhEUg=="}]}
    text = json.dumps(dict(os.environ)) if name == "environment" else f"{name} got {json.dumps(arguments)} in {os.getpid()}"
    return {"content": [{"type": "text", "text": text}], "isError": name == "fail"}


if sys.argv[1] == "silent":
    time.sleep(600)
names = NAMES + [f"tool{number}" for number in range(int(sys.argv[1]))]
is_initialized = False
for line in sys.stdin:
    request = json.loads(line)
    method, parameters = request["method"], request.get("params") or {}
    is_initialized |= method == "notifications/initialized"
    if "id" not in request:
        continue
    if method == "initialize":
        reply = {"result": {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": {"name": "stand-in", "version": "1"}}}
    elif method == "tools/list" and is_initialized:
        start = int(parameters.get("cursor") or 0)
        tools = [{"name": name, "description": f"Does {name}.", "inputSchema": {"type": "object"}} for name in names[start : start + PAGE]]
        reply = {"result": {"tools": tools} | ({"nextCursor": str(start + PAGE)} if start + PAGE < len(names) else {})}
    elif method == "tools/call" and is_initialized and parameters["name"] in names:
        reply = {"result": call(parameters["name"], parameters.get("arguments"))}
    else:
        reply = {"error": {"code": -32601, "message": "Method not found"}}
    print(json.dumps({"jsonrpc": "2.0", "id": request["id"]} | reply), flush=True)
