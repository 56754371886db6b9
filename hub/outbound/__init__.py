"""All that the hub sends of its own accord: webhooks, push notifications, and requests to peers."""
