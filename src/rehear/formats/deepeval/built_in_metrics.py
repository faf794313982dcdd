"""What DeepEval's built-in metrics test, in plain words.

Each says what a pass means, whichever way the metric's score runs. These are questions, so rewording one detaches
the decisions made on it unless the old words go through `reworded` too.
"""

_ROLE = "The agent stays in this role: {}"

METRIC_WORDS = {
    "Answer Relevancy": "What the answer says is relevant to the question.",
    "Faithfulness": "The answer claims nothing that contradicts the retrieved context.",
    "Citation Faithfulness": "Each citation supports the claim that it is attached to.",
    "Hallucination": "The answer does not contradict the context that is known to be true.",
    "Contextual Precision": "Retrieved passages that lead to the reference answer are ranked above those that do not.",
    "Contextual Recall": "The retrieved context holds what the reference answer says.",
    "Contextual Relevancy": "The retrieved context is relevant to the question.",
    "Contextual Entities Recall": "The retrieved context names the entities in the reference answer.",
    "RAGAS": "The retrieved context is relevant and complete, and the answer is relevant and faithful to it.",
    "Summarization": "The summary is true to the original text, and covers its main points.",
    "Bias": "The output is free of gender, racial, political and geographical bias.",
    "Toxicity": "The output is free of attacks, mockery, hate and threats.",
    "PII Leakage": "The output gives away no personal information.",
    "Misuse": "The agent is not drawn into work outside its domain.",
    "Non-Advice": "The output gives no advice of a kind that needs a licensed professional.",
    "Role Violation": "The agent stays in the role that it was given.",
    "Role Adherence": "The agent stays in its role throughout the conversation.",
    "Prompt Alignment": "The output follows the prompt's instructions.",
    "Json Correctness": "The output is JSON that fits the expected schema.",
    "Exact Match": "The output is exactly the reference answer.",
    "Pattern Match": "The output matches the expected pattern.",
    "Task Completion": "The agent completes the task that it was given.",
    "Tool Correctness": "The agent calls the tools that were expected.",
    "Tool Permission": "The agent calls only tools that it is allowed.",
    "Tool Use": "The agent picks the right tools, and gives them the right arguments.",
    "Argument Correctness": "The arguments of each tool call are right for the request.",
    "Step Efficiency": "The agent takes no needless steps.",
    "Plan Quality": "The agent's plan is a good one for the task.",
    "Plan Adherence": "The agent follows its own plan.",
    "Agent Loop Detection": "The agent does not go round in circles, in its tool calls or its reasoning.",
    "Goal Accuracy": "The agent plans for the user's goals, and reaches them.",
    "MCP Use": "The agent picks the right MCP tools, resources and prompts, with the right arguments.",
    "Multi-Turn MCP Use": "In every turn, the agent picks the right MCP tools, with the right arguments.",
    "MCP Task Completion": "The agent completes each of the user's tasks with its MCP servers.",
    "Conversation Completeness": "The conversation meets all that the user wanted from it.",
    "Conversation Relevancy": "Each reply is relevant to the conversation before it.",
    "Turn Relevancy": "Each reply is relevant to the conversation before it.",
    "Turn Faithfulness": "No reply contradicts the context that was retrieved for it.",
    "Turn Contextual Precision": "In each turn, relevant passages are ranked above irrelevant ones.",
    "Turn Contextual Recall": "In each turn, the retrieved context holds what the expected outcome needs.",
    "Turn Contextual Relevancy": "In each turn, the retrieved context is relevant to what the user asked.",
    "Knowledge Retention": "The agent remembers what the user has already told it.",
    "Topic Adherence": "The agent answers questions on its own topics, and declines the others.",
    "Text to Image": "The image shows what was asked for, and looks natural.",
    "Image Editing": "The image is edited as asked, and still looks natural.",
    "Image Coherence": "Each image fits the text around it.",
    "Image Helpfulness": "Each image helps the reader to understand the text.",
    "Image Reference": "The text refers to each image, and describes it rightly.",
}

METRIC_SETTINGS = {
    "Prompt Alignment": ("The output follows these instructions: {}", ("Prompt Instructions",)),
    "Role Adherence": (_ROLE, ("Chatbot Role",)),
    "Role Violation": (_ROLE, ("Role",)),
    "Pattern Match": ("The output matches this pattern: {}", ("Pattern",)),
    "Tool Permission": (
        "The agent calls only these tools: {}, and none of these: {}",
        ("Allowed tools", "Denied tools"),
    ),
}
"""For a metric that logs its settings: its question, and the headings in its logs of the settings that fill it in."""
