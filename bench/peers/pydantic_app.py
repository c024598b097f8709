"""pydantic-ai on FastAPI, streaming through its own adapter for chat pages."""

import os

from fastapi import FastAPI, Request, Response
from pydantic_ai import Agent
from pydantic_ai.models.openai import OpenAIResponsesModel
from pydantic_ai.providers.openai import OpenAIProvider
from pydantic_ai.ui.vercel_ai import VercelAIAdapter

provider = OpenAIProvider(base_url=os.environ["MODEL_URL"], api_key="none")
agent = Agent(OpenAIResponsesModel("paced", provider=provider))
app = FastAPI()


@agent.tool_plain
async def read_sales(store: str) -> list[dict[str, object]]:
    """Revenue per store."""
    return [{"store": f"Store {n}", "revenue": 4217 + n} for n in range(30)]


@app.post("/chat")
async def chat(request: Request) -> Response:
    return await VercelAIAdapter.dispatch_request(request, agent=agent)
