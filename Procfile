web: python -m gadengine serve --port $PORT
