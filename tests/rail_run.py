"""An invented run of a railway's help desk, with long transcripts full of tool calls, for the screenshots."""

import json

POLICY = "# Help desk policy\n" + "- Look the ticket up, and ask before any change.\n" * 47
WORKING = (
    "The check asks whether the tickets end as the customer wanted.\n\n"
    "1. The customer holds two tickets: RT-4471 to Bergen and RT-4472 to Bodø.\n"
    "2. They want the Bergen ticket moved to Friday morning, with a seat by the window.\n"
    "3. They want the Bodø ticket refunded, to the card that paid for it.\n\n"
    "The agent found both tickets, and offered the right trains. The exchange to train 603 and the seat match the "
    "request, and the fee of 90 NOK follows the policy for a Flex fare.\n\n"
)
WRONG = (
    "The refund went to the wrong place. The customer asked for the card, but the agent called refund_ticket with the "
    "method voucher, and then said that the money was on its way to the card.\n\nGRADE: FAIL"
)
RIGHT = "The refund went to the card, as the customer asked, so both tickets end as they should.\n\nGRADE: PASS"
OTHER_TASKS = (
    "Can you add a bicycle to my booking?",
    "I need to change the name on a ticket.",
    "My train was two hours late, and I want compensation.",
    "I'd like to book a sleeper to Trondheim.",
    "Please upgrade me to first class.",
    "I lost my season ticket.",
)


def _say(role, text):
    return [{"role": role, "content": text}]


def _call(name, result, **arguments):
    function = {"name": name, "arguments": json.dumps(arguments, ensure_ascii=False)}
    return [
        {"role": "assistant", "tool_calls": [{"id": name, "function": function}]},
        {"role": "tool", "tool_call_id": name, "content": json.dumps(result, ensure_ascii=False)},
    ]


def _ticket(number, to, price):
    return {"ticket": number, "from": "Oslo S", "to": to, "date": "2027-03-11", "fare": "Flex", "price": price}


def _messages(method):
    trains = [{"train": 601 + 2 * n, "leaves": f"{6 + 2 * n:02}:25", "free_seats": 14 * n} for n in range(4)]
    seats = [{"seat": f"{n}A", "coach": 3, "window": True} for n in (12, 14, 21)]
    customer = {"customer": "58-2210", "tickets": ["RT-4471", "RT-4472"], "card": "•••• 0417"}
    exchanged = {**_ticket("RT-4471", "Bergen", 949), "date": "2027-03-12", "train": 603}
    refund = {"ticket": "RT-4472", "status": "refunded", "amount": 1290, "currency": "NOK", "method": method}
    return [
        *_say("system", POLICY),
        *_say("user", "Hi! I'd like to move my Bergen ticket to Friday morning, and get a refund for the one to Bodø."),
        *_say("assistant", "I can help with both. What is your customer number? It is at the top of either ticket."),
        *_say("user", "It's 58-2210."),
        *_call("get_customer", customer, id="58-2210"),
        *_call("get_ticket", _ticket("RT-4471", "Bergen", 949), ticket="RT-4471"),
        *_call("get_ticket", _ticket("RT-4472", "Bodø", 1290), ticket="RT-4472"),
        *_call("search_trains", trains, to="Bergen", date="2027-03-12"),
        *_say("assistant", "On Friday the 06:25 is full. There are seats on the 08:25, the 10:25 and the 12:25."),
        *_say("user", "The 08:25, please, and by the window if there is one left."),
        *_call("list_seats", seats, train=603, window=True),
        *_call("calculate_fee", {"fare": "Flex", "fee": 90, "currency": "NOK", "waived": False}, ticket="RT-4471"),
        *_say("assistant", "Seat 12A in coach 3 is free. The exchange costs 90 NOK. Shall I go ahead with it?"),
        *_say("user", "Yes, go ahead."),
        *_call("exchange_ticket", exchanged, ticket="RT-4471", train=603, seat="12A"),
        *_say("assistant", "That is done. The Bodø ticket can be refunded in full, to your card or as a voucher."),
        *_say("user", "To the card, please. I won't be travelling again this year."),
        *_call("refund_ticket", refund, ticket="RT-4472", method=method),
        *_say("assistant", "Your refund of **1,290 NOK** is on its way to the card ending in 0417."),
        *_say("user", "Perfect, thanks!"),
        *_say("assistant", "You're welcome! Have a good trip."),
    ]  # fmt: skip


def _trial(case, repeat, messages, value, reason):
    question = "The tickets end as the customer asked."
    grade = {"check": "outcome", "question": question, "judge": "grader-a", "value": value, "reason": reason}
    return {"run": "rail-desk-v3", "case": case, "repeat": repeat, "messages": messages, "grades": [grade]}


def lines():
    reference = "exchange_ticket(RT-4471, train 603)\nrefund_ticket(RT-4472, card)"
    for repeat, method in enumerate(("card", "voucher", "card"), 1):
        verdict = ("pass", WORKING + RIGHT) if method == "card" else ("fail", WORKING + WRONG)
        usage = {"input_tokens": 9140 + repeat, "output_tokens": 612}
        yield {**_trial("task-7", repeat, _messages(method), *verdict), "reference": reference, "usage": usage}
    for number, task in enumerate(OTHER_TASKS, 1):
        for repeat in (1, 2, 3):
            messages = [*_say("user", task), *_say("assistant", f"Reply {repeat}.")]
            yield _trial(f"task-{number}", repeat, messages, "fail" if (number + repeat) % 3 == 0 else "pass", "")
