<?php
// PHP loads this file before every script that a check starts, through `auto_prepend_file`. It makes PHPUnit leave a
// JUnit report as a record of the results. The file runs from the records' folder.

(static function () {
    // For a test in a process of its own, PHPUnit includes every file again that its first process had loaded.
    if (strpos((string) getenv('PHP_INI_SCAN_DIR'), __DIR__) === false) {
        return;
    }

    $option = static function (array $words, string $names) {
        foreach ($words as $at => $word) {
            if (preg_match("/^(?:$names)(?:=(.*))?$/", $word, $match)) {
                return $match[1] ?? $words[$at + 1] ?? null;
            }
        }
        return null;
    };

    // The JUnit report that the user has asked for. PHPUnit writes only one, and a later command may need it.
    $usersReport = static function (array $words) use ($option) {
        $named = $option($words, '--log-junit');
        if ($named !== null) {
            return $named[0] === '/' ? $named : getcwd() . "/$named";
        }
        $place = $option($words, '-c|--configuration') ?? '.';
        $usual = ["$place/phpunit.xml", "$place/phpunit.dist.xml", "$place/phpunit.xml.dist"];
        $config = current(array_filter(array_merge([$place], $usual), 'is_file'));
        $text = $config ? preg_replace('/<!--.*?-->/s', '', file_get_contents($config)) : '';
        if (!preg_match('/<(?:junit|log\s(?=[^>]*"junit"))[^>]*\b(?:outputFile|target)="([^"]+)"/', $text, $match)) {
            return null;
        }
        return $match[1][0] === '/' ? $match[1] : dirname(realpath($config)) . "/$match[1]";
    };

    $record = static function (array $words) use ($usersReport) {
        // A run of PHPUnit that a test starts must not be recorded.
        $folders = preg_replace('/:?' . preg_quote(__DIR__, '/') . '$/', '', getenv('PHP_INI_SCAN_DIR'));
        putenv($folders === '' ? 'PHP_INI_SCAN_DIR' : "PHP_INI_SCAN_DIR=$folders");
        unset($_SERVER['PHP_INI_SCAN_DIR'], $_ENV['PHP_INI_SCAN_DIR']);

        $runsNoTests = '/^(-h$|--(list-|help|version|atleast-|check-|generate-conf|migrate-|warm-|no-logging))/';
        if (preg_grep($runsNoTests, $words) || !@touch(__DIR__ . '/started')) {
            return;
        }
        $ours = sprintf('%s/%d-%d.phpunit.xml', __DIR__, microtime(true) * 1000, getmypid());
        $theirs = $usersReport($words);
        if ($theirs === null) {
            array_splice($_SERVER['argv'], 1, 0, ['--log-junit', $ours]);
            $_SERVER['argc'] = count($_SERVER['argv']);
            return;
        }
        $started = time();
        $process = getmypid();
        register_shutdown_function(static function () use ($theirs, $ours, $started, $process) {
            clearstatcache();
            if (getmypid() === $process && is_file($theirs) && filectime($theirs) >= $started) {
                @copy($theirs, $ours);
            }
        });
    };

    // PHP prepends only one file, so this one must load the file that it has replaced.
    $replacedFile = static function () {
        $file = '';
        foreach (array_merge([(string) php_ini_loaded_file()], explode(',', (string) php_ini_scanned_files())) as $ini) {
            if (trim($ini) !== '' && dirname(trim($ini)) !== __DIR__) {
                $file = @parse_ini_file(trim($ini))['auto_prepend_file'] ?? $file;
            }
        }
        return $file;
    };

    try {
        $words = $_SERVER['argv'] ?? [];
        if (preg_match('/^phpunit(-[\d.]+)?(\.phar)?$/', basename($words[0] ?? ''))) {
            $record($words);
        }
        $replaced = $replacedFile();
    } catch (Throwable $error) {
        // The check still runs as usual, and pawl reads its log instead.
        return;
    }
    if ($replaced) {
        require_once $replaced;
    }
})();
