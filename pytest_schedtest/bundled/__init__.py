"""The components that come with schedtest. Each is a process of its own, and gets no favours."""
