"""Plain data types, shared by every layer. Nothing here touches a warehouse."""
